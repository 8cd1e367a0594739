package profile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/hours"
	"github.com/galateo-crawler/galateo/internal/mapping"
	"github.com/galateo-crawler/galateo/internal/secret"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// endpoint is one of a site's interfaces, for one row of its for_each.
type endpoint struct {
	mapping.Interface
	// label sets it apart from the site's others. A site's only one has none.
	label string
	row   map[string]string
	leads bool
	// url has its dates and keys still open, so it is the same every day.
	url weburl.URL
}

// expand lists the site's endpoints. What is wrong with them is left to validate.
func (s *Site) expand() {
	s.endpoints, s.Interface = nil, nil
	for _, written := range s.Interfaces {
		rows, _ := written.Rows()
		for i, row := range rows {
			e := endpoint{leads: i == 0}
			e.Interface, e.row = written.For(row)
			e.url, _ = weburl.ParseTyped(e.URL)
			if written.Name != "" {
				e.label = " / " + written.Name
			}
			for _, name := range slices.Sorted(maps.Keys(e.row)) {
				e.label += fmt.Sprintf(" / %s=%q", name, e.row[name])
			}
			s.endpoints = append(s.endpoints, e)
		}
	}
	if len(s.endpoints) > 0 {
		s.Interface = &s.endpoints[0].Interface
	}
}

// Sources returns what a crawl of the entry reads: the entry itself, or a site
// for each of its interfaces and each row of their for_each.
func (s Site) Sources() []Site {
	if len(s.endpoints) == 0 {
		return []Site{s}
	}
	sources := make([]Site, len(s.endpoints))
	for i := range sources {
		sources[i] = s.source(i)
	}
	return sources
}

func (s Site) source(i int) Site {
	e := &s.endpoints[i]
	s.Name, s.entry, s.Interface, s.Row, s.endpoints = s.Entry()+e.label, s.Entry(), &e.Interface, e.row, s.endpoints[i:i+1]
	if i > 0 {
		s.Seeds = nil
	}
	return s
}

// Entry returns the name of the entry that a source or routine is part of.
func (s Site) Entry() string {
	if s.entry != "" {
		return s.entry
	}
	return s.Name
}

// Leads reports whether a source is the first row of its interface, or has no rows.
func (s Site) Leads() bool { return len(s.endpoints) == 0 || s.endpoints[0].leads }

// Mark names a source in the store. It begins with its entry's.
func (s Site) Mark() string {
	if s.Name == s.Entry() {
		return digest.Of(s.Name)
	}
	return digest.Of(s.entry) + digest.Of(s.Name)
}

// Marks returns those of an entry's sources.
func (s Site) Marks() (marks []string) {
	for _, source := range s.Sources() {
		marks = append(marks, source.Mark())
	}
	return marks
}

// Routines returns what may have a schedule: each entry, and apart from it each
// interface that has an every of its own.
func (p Profile) Routines() (routines []Site) {
	for _, site := range p.Sites {
		rest := site
		for _, written := range site.Interfaces {
			every, _ := optionalDuration(written.Every)
			if every == 0 {
				continue
			}
			isOwn := func(e endpoint) bool { return e.Name == written.Name }
			own := site
			own.entry, own.Every, own.Seeds, own.Interfaces = site.Name, every, nil, []mapping.Interface{written}
			if own.endpoints = slices.DeleteFunc(slices.Clone(site.endpoints), func(e endpoint) bool { return !isOwn(e) }); written.Name != "" {
				own.Name += " / " + written.Name
			}
			// A seed stands for all of the entry's interfaces.
			routines, rest.Seeds, rest.endpoints = append(routines, own), nil, slices.DeleteFunc(slices.Clone(rest.endpoints), isOwn)
		}
		if len(rest.Seeds)+len(rest.endpoints) > 0 {
			routines = append(routines, rest)
		}
	}
	return routines
}

// On returns a source with its interface's dates filled in, by the site's time zone or else UTC.
func (s Site) On(now time.Time) Site {
	if s.Interface == nil || !s.Interface.Dated() {
		return s
	}
	zone, err := hours.Zone(s.TimeZone)
	if err != nil {
		zone = time.UTC
	}
	s.Interface = new(s.Interface.On(now.In(zone)))
	return s
}

// WrittenConstants returns those of a source's interface with their variables still
// open, so they are the same for every row and day.
func (s Site) WrittenConstants() map[string]string {
	for _, written := range s.Interfaces {
		if written.Name == s.Interface.Name {
			return written.Constants
		}
	}
	return nil
}

// InterfaceURL returns where a source's interface starts, if it has one.
func (s Site) InterfaceURL() (weburl.URL, bool) {
	if s.Interface == nil {
		return weburl.URL{}, false
	}
	u, err := weburl.ParseTyped(s.Interface.URL)
	return u, err == nil
}

// SendsKey reports whether one of an entry's interfaces has a key from the environment.
func (s Site) SendsKey() bool {
	return slices.ContainsFunc(s.Interfaces, func(i mapping.Interface) bool { return secret.Names(i.Secrets()...) != nil })
}

// InterfacePace returns the pause that a source's interface asks for, or zero.
func (s Site) InterfacePace() (Duration, error) {
	if s.Interface == nil {
		return 0, nil
	}
	return optionalDuration(s.Interface.Pace)
}

func optionalDuration(text string) (d Duration, err error) {
	if text != "" {
		err = d.UnmarshalText([]byte(text))
	}
	return d, err
}

func (s Site) validateInterfaces(c *checker, site string) {
	names := map[string]bool{}
	for i, written := range s.Interfaces {
		key := interfaceKey(site, i, len(s.Interfaces))
		c.check(key, written.Validate())
		c.need(key+".name", len(s.Interfaces) == 1 || written.Name != "" && !names[written.Name], "each of a site's interfaces needs a name of its own")
		names[written.Name] = true
		pace, err := optionalDuration(written.Pace)
		c.check(key+".pace", err)
		c.need(key+".pace", pace.Std() <= MaxPace, "must be at most 1h")
		every, err := optionalDuration(written.Every)
		c.check(key+".every", err)
		c.need(key+".every", written.Every == "" || every.Std() >= MinEvery, "must be at least 1s")
		for _, e := range s.endpoints {
			if e.Name == written.Name && e.url.IsZero() {
				_, err := weburl.ParseTyped(e.URL)
				c.check(key+".url", err)
			}
		}
	}
	urls := map[weburl.URL]bool{}
	for _, e := range s.endpoints {
		c.need(site+".interface.url", !urls[e.url], "%s is the URL of two interfaces: one request gives one mapping", e.url)
		urls[e.url] = true
	}
}

func interfaceKey(site string, i, of int) string {
	if of == 1 {
		return site + ".interface"
	}
	return fmt.Sprintf("%s.interface[%d]", site, i+1)
}

// readRows puts the rows of each for_each file in place of its name, since
// workers read the profile from the store.
func (p *Profile) readRows(readFile func(name string) ([]byte, error)) *Error {
	for i, site := range p.Sites {
		for j, written := range site.Interfaces {
			name, isFile := written.ForEach.(string)
			if !isFile || readFile == nil {
				continue
			}
			file, err := readFile(name)
			if err == nil {
				site.Interfaces[j], err = written.WithRowsOf(file)
			}
			if err != nil {
				return &Error{Key: interfaceKey(fmt.Sprintf("site[%d]", i+1), j, len(site.Interfaces)) + ".for_each", Err: errors.New(name + ": " + err.Error())}
			}
		}
	}
	return nil
}
