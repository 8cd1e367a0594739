package main

import (
	"fmt"
	"slices"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/node"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/render"
	"github.com/galateo-crawler/galateo/internal/subresource"
)

// openBrowser returns this machine's Chromium, once that has started. It ends with the session.
func (s *session) openBrowser() (_ *render.Pool, err error) {
	if s.browser, err = node.NewBrowsers(); err != nil {
		return nil, err
	}
	if err := s.browser.Check(s.ctx); err != nil {
		return nil, err
	}
	return s.browser, nil
}

// browserFor returns the browser of a crawl's process, if it has one. A crawl that
// needs one fails only where no worker could bring it.
func (s *session) browserFor(part node.Options, p *profile.Profile, spec frontier.Spec, workers int) (*render.Pool, error) {
	switch {
	case part.ClientOnly:
		return nil, nil
	case spec.Renders(p) && workers == 0:
		return s.openBrowser()
	case spec.Render || p.Renders() || !part.OneOff: // a redirect or another schedule may lead to such a page
		s.browser, _ = node.NewBrowsers()
	}
	return s.browser, nil
}

// sayRefused lists what rendered pages did not get.
func sayRefused(tally subresource.Tally) {
	groups := tally.Groups()
	if len(groups) > 0 {
		say("Rendered pages did not get, with the number of pages:")
	}
	for _, g := range groups[:min(len(groups), 2*mostListed)] {
		line := fmt.Sprintf("%7d %s %s: %s, as %s", g.Pages, g.Kind, g.Reason, g.Reason.Explain(), g.URL)
		if g.Host != "" && g.Reason == reason.ThirdParty {
			line += fmt.Sprintf("; if they need it, add %q to render_hosts", g.Host)
		}
		say("%s", line)
	}
	if more := len(groups) - 2*mostListed; more > 0 {
		say("        and %d more", more)
	}
}

func sayShells(pages []string) {
	if len(pages) > 0 {
		say("%s gave no data and may be an empty application shell, as %s: `render = true` in the site's entry, or --render, runs the scripts.",
			count(len(pages), "page"), slices.Min(pages))
	}
}
