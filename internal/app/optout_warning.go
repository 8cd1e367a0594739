package app

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/ledger"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Warning says that an opt-out may stop less, or more, than staff think.
type Warning struct {
	Text string
	// Instead is a target that the owner may have meant.
	Instead *weburl.Target

	// movedTo is set if the very address that staff gave redirects there.
	movedTo weburl.URL
}

// mostWarnings bounds those of one kind, for a section whose every page has moved or has a copy.
const mostWarnings = 5

// redirectWarnings names the covered URLs that lead to pages which stay open. Of a
// whole site only the home page counts, since its other redirects may be links out.
func (near surroundings) redirectWarnings(ctx context.Context, s *store.Store) (warnings []Warning, err error) {
	target, named := near.target, map[weburl.URL]bool{}
	sources := slices.DeleteFunc(slices.Collect(maps.Keys(near.redirects)), func(from weburl.URL) bool {
		return !target.Covers(from) || target.Path == "" && from.Path() != "/" || target.Covers(near.redirects[from]) && !target.Names(from)
	})
	slices.SortFunc(sources, func(a, b weburl.URL) int {
		return cmp.Or(len(a.PathQuery())-len(b.PathQuery()), strings.Compare(a.String(), b.String()))
	})
	for _, from := range sources[:min(len(sources), 20*mostWarnings)] {
		way := near.way(from)
		to := way[len(way)-1]
		register, err := s.OptOuts.List(ctx, to.Host())
		if err != nil {
			return nil, err
		}
		page := to.WithoutTracking()
		if _, stopped := register.Covering(to); stopped || target.Covers(to) || named[page] {
			continue
		}
		warning := Warning{Text: fmt.Sprintf("%s redirects to %s, which this opt-out does not cover.", readable(from), readable(to)), Instead: near.offer(page)}
		if named[page] = true; target.Names(from) {
			warning.movedTo = to
		}
		if warnings = append(warnings, warning); len(warnings) == mostWarnings {
			break
		}
	}
	return warnings, nil
}

// copyWarnings names the pages that stay open and have the same data as a covered
// one. That data stays, or comes back with the next crawl.
func (near surroundings) copyWarnings(ctx context.Context, s *store.Store) (warnings []Warning, err error) {
	copies, err := s.Pages.Copies(ctx, near.covered)
	if err != nil {
		return nil, err
	}
	register, err := s.OptOuts.List(ctx, near.target.Host)
	named := map[weburl.URL]bool{}
	for _, c := range copies {
		covered, open := c.URL, c.Of
		if near.target.Covers(open) {
			covered, open = open, covered
		}
		if !near.target.Covers(covered) || near.target.Covers(open) || named[open] || register.Refusal(open).Reason != "" {
			continue
		}
		named[open] = true
		text := fmt.Sprintf("%s has the same data as %s, which this opt-out does not cover. The data can still be published from there.", readable(covered), readable(open))
		if warnings = append(warnings, Warning{Text: text, Instead: near.offer(open)}); len(warnings) == mostWarnings {
			break
		}
	}
	return warnings, err
}

// offer returns the target that covers a page, but not for the site's own home page: a
// deleted page often leads there, which is no reason to close the site.
func (near surroundings) offer(page weburl.URL) *weburl.Target {
	target, err := weburl.ParseTarget(page.WithoutTracking().String())
	if err != nil || target.Path == "" && target.CoversHost(near.target.Host) {
		return nil
	}
	return &target
}

// missWarnings is for a target that covers nothing known. It offers a likely one that does.
func (near surroundings) missWarnings(ctx context.Context, s *store.Store) ([]Warning, error) {
	warning := Warning{Text: "This matches no page that the bot knows, so no data goes. Check the path; `starter check URL` shows where a link leads."}
	if len(near.covered) == 0 {
		warning.Text = "The bot crawls no host that this covers. Check the spelling."
	}
	for _, guess := range guessesFor(near.target) {
		other, err := surroundingsOf(ctx, s, guess)
		if err != nil {
			return nil, err
		}
		_, stored, err := ledger.Reach(ctx, s, guess, other.covered...)
		if err != nil {
			return nil, err
		}
		if stored {
			warning.Instead = &guess
			break
		}
		if moved, err := other.redirectWarnings(ctx, s); err != nil || len(moved) > 0 {
			return append([]Warning{warning}, moved...), err
		}
	}
	return []Warning{warning}, nil
}

// guessesFor returns what may have been meant: a link that a mail filter has wrapped,
// the page without its query or index file, or the same path on a parent domain.
func guessesFor(target weburl.Target) (guesses []weburl.Target) {
	add := func(text string) {
		if guess, err := weburl.PastedTarget(text); err == nil && guess != target && !slices.Contains(guesses, guess) {
			guesses = append(guesses, guess)
		}
	}
	page, query, _ := strings.Cut(target.Path, "?")
	parameters, _ := url.ParseQuery(query)
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		if value := parameters.Get(name); strings.HasPrefix(value, "http") && len(guesses) == 0 {
			add(value)
		}
	}
	add(weburl.Target{Host: target.Host, Path: page}.String())
	if folder, file := path.Split(page); strings.HasPrefix(file, "index.") {
		add(weburl.Target{Host: target.Host, Path: folder}.String())
	}
	for _, parent := range weburl.Domains(target.Host)[1:] {
		add(parent + target.Path)
	}
	return guesses
}

func unseededWarning(hosts []string) Warning {
	return Warning{Text: fmt.Sprintf("No schedule will crawl %s any more, since this covers every seed there. "+
		"The data of its other pages stays, and is not refreshed until a schedule has another seed.", hostNames(hosts))}
}

// NotCrawled returns a warning if the bot has never had work on a host, and else "".
func NotCrawled(ctx context.Context, s *store.Store, host string) (string, error) {
	kin, err := s.Hosts.CrawledUnder(ctx, weburl.RegistrableDomain(host))
	switch {
	case err != nil || slices.Contains(kin, host):
		return "", err
	case len(kin) == 0:
		return fmt.Sprintf("The bot has never visited %s. Check the spelling.", HostName(host)), nil
	}
	return fmt.Sprintf("The bot has never visited %s. On that domain it knows %s.", HostName(host), hostNames(kin)), nil
}
