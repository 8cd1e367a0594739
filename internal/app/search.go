package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// FoundHosts is the answer to a search.
type FoundHosts struct {
	Hosts []politeness.Status
	// Unknown is the host that the search names, if the bot does not know it.
	Unknown string
}

// FindHosts searches for filter.Text. A URL or mail address finds its host, the domains
// above it, and then the rest of its registered domain. A name or part of one also
// finds the hosts that hold it, international ones as people write them.
func FindHosts(ctx context.Context, s *store.Store, filter store.HostFilter) (found FoundHosts, err error) {
	named, isName := weburl.HostIn(filter.Text)
	if filter.Text = folded(filter.Text); named != "" && !isName {
		filter.Text = ""
	}
	if filter.Text != "" {
		international, err := s.Hosts.International(ctx)
		if err != nil {
			return found, err
		}
		filter.Also = slices.DeleteFunc(international, func(host string) bool { return !strings.Contains(weburl.ReadableHost(host), filter.Text) })
	}
	if named != "" {
		filter.Names, filter.Below = weburl.Domains(named), weburl.RegistrableDomain(named)
		exact, err := s.Hosts.List(ctx, store.HostFilter{Filter: store.Filter{Host: named}})
		if err != nil {
			return found, err
		}
		if len(exact) == 0 {
			found.Unknown = named
		}
	}
	found.Hosts, err = s.Hosts.List(ctx, filter)
	return found, err
}

func folded(text string) string { return norm.NFC.String(strings.ToLower(text)) }

// FindOptOuts searches the register, oldest first: for the entries that cover a URL,
// for those that concern a site or a mail address's domain, and for those that hold the text.
func FindOptOuts(ctx context.Context, s *store.Store, text string) (politeness.OptOuts, error) {
	entries, err := s.OptOuts.List(ctx, "")
	named, _ := weburl.HostIn(text)
	target, _ := weburl.PastedTarget(text)
	// As it stands, for an entry that holds a tracking parameter or a closing comma.
	literal, _ := weburl.ParseTyped(text)
	page, _ := weburl.Parse("http://" + target.String())
	return slices.DeleteFunc(entries, func(o politeness.OptOut) bool {
		switch {
		case strings.Contains(folded(fmt.Sprintln(o.Target, o.Target.Readable(), o.By, o.Reason, o.ID)), folded(text)) && !onlyEndsAlike(o, named):
			return false
		case target.Path != "":
			return !o.Target.Covers(page) && !o.Target.Covers(literal) && !target.Includes(o.Target)
		}
		return !o.Target.CoversHost(named) && !weburl.Target{Host: named}.CoversHost(o.Target.Host)
	}), err
}

// onlyEndsAlike keeps skatepark.example's entry from passing for park.example's.
func onlyEndsAlike(o politeness.OptOut, host string) bool {
	return host != "" && strings.HasSuffix(o.Target.Host, host) && !weburl.Target{Host: host}.CoversHost(o.Target.Host)
}
