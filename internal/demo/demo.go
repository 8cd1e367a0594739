// Package demo serves six fictional sites on loopback, which change over three
// days, and holds the two profiles that read them.
package demo

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"time"

	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/web"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Days is how many states the sites have.
const Days = 3

// In sites/NAME/dayN is what changes on that day. An empty file is a page that
// has been removed.
//
//go:embed all:sites *.toml
var files embed.FS

// names are the sites, which the profiles and pages call http://NAME.example.
var names = []string{"seeland", "gipfelland", "alpfon", "bergnetz", "talmobil", "seefunk"}

// Example is a profile with its sites.
type Example string

// The examples.
const (
	Parks  Example = "parks"
	Prices Example = "prices"
	All    Example = "all"
)

// Sites are the running sites.
type Sites struct {
	day     atomic.Int32
	servers []*http.Server
	origins *strings.Replacer
}

// Start serves each site on a loopback address of its own, where the system has
// several, so that each is a host.
func Start() (*Sites, error) {
	s := &Sites{}
	s.SetDay(1)
	var listeners []net.Listener
	var origins []string
	for i, name := range names {
		listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.%d:0", 11+i))
		if err != nil {
			listener, err = net.Listen("tcp", "127.0.0.1:0")
		}
		if err != nil {
			return nil, fmt.Errorf("start the demo's sites: %w", err)
		}
		listeners, origins = append(listeners, listener), append(origins, "http://"+name+".example", "http://"+listener.Addr().String())
	}
	s.origins = strings.NewReplacer(origins...)
	for i, listener := range listeners {
		s.servers = append(s.servers, web.Serve(listener, s.handler(names[i])))
	}
	return s, nil
}

// Close stops the sites.
func (s *Sites) Close() {
	for _, server := range s.servers {
		server.Close()
	}
}

// SetDay makes the sites show that day's state, from 1 to Days.
func (s *Sites) SetDay(day int) { s.day.Store(int32(day)) }

// Local turns the fictional addresses in text into those of the running sites.
func (s *Sites) Local(text string) string { return s.origins.Replace(text) }

// TextHost returns the host of the provider that has neither markup nor a rule.
func (s *Sites) TextHost() string { return weburl.MustParse(s.Local("http://seefunk.example/")).Host() }

// ProfileText returns the TOML of Parks or Prices, for the running sites.
func (s *Sites) ProfileText(example Example) string {
	text, _ := files.ReadFile(string(example) + ".toml") // embedded
	return s.Local(string(text))
}

// Profile returns an example's profile.
func (s *Sites) Profile(example Example) (profile.Profile, error) {
	if example != All {
		return profile.Parse([]byte(s.ProfileText(example)))
	}
	parks, err := s.Profile(Parks)
	if err != nil {
		return parks, err
	}
	for i := range parks.Sites {
		parks.Sites[i].Types = parks.Collect.Types
	}
	prices, err := s.Profile(Prices)
	for i := range prices.Sites {
		prices.Sites[i].Depth = &prices.Collect.Depth
	}
	parks.Collect.Types, parks.Sites = nil, append(parks.Sites, prices.Sites...)
	return parks, err
}

var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".txt": "text/plain", ".json": "application/json", ".xml": "application/xml", ".csv": "text/csv",
}

func (s *Sites) handler(site string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name := r.URL.Path
		if strings.HasSuffix(name, "/") {
			name += "index"
		}
		if path.Ext(name) == "" {
			name += ".html"
		}
		var body []byte
		err := fs.ErrNotExist
		for day := s.day.Load(); day > 0 && err != nil; day-- {
			body, err = files.ReadFile(fmt.Sprintf("sites/%s/day%d%s", site, day, name))
		}
		if len(body) == 0 {
			http.NotFound(w, r)
			return
		}
		body = []byte(s.Local(string(body)))
		w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
		w.Header().Set("ETag", fmt.Sprintf(`"%.8x"`, sha256.Sum256(body)))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
	}
}
