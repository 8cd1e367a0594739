package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/store"
)

// mostListed bounds each list in a summary.
const mostListed = 10

// summarise prints what became of a crawl's URLs, and returns its exit status.
func (s *session) summarise(crawl store.Crawl, records int) error {
	sum, err := s.store.Crawls.Summarise(s.ctx, crawl)
	if err != nil {
		return err
	}
	say("Crawl %s %s after %s: %s read on %s, %s.", crawl.ID, crawl.State, crawl.EndedAt.Sub(crawl.StartedAt).Round(100*time.Millisecond),
		count(sum.Read, "page"), count(sum.Hosts, "host"), count(records, "record"))
	for _, outcome := range sum.Outcomes {
		line := fmt.Sprintf("%7d %s: %s", outcome.Count, outcome.Reason, outcome.Reason.Explain())
		if !outcome.Reason.Read() {
			line += strings.TrimSuffix(", as "+outcome.Example+": "+outcome.Detail, ": ")
		}
		say("%s", line)
	}
	if len(sum.Dropped) > 0 {
		say("The profile's filter dropped: %s.", byCount(sum.Dropped))
	}
	if len(sum.Problems) > 0 {
		say("Faults in markup, with the number of pages: %s.", byCount(sum.Problems))
	}
	sayShells(sum.Shells)
	sayRefused(sum.Refused)
	if len(sum.OverBudget) > 0 {
		say("The page budget (--max-pages) ran out on %s.", some(sum.OverBudget))
	}
	if err := s.store.Entities.Refresh(s.ctx); err != nil {
		return err
	}
	attention, err := app.NeedsAttention(s.ctx, s.store, "", crawl.ID)
	if err != nil {
		return err
	}
	if records == 0 || len(attention.FirstReadings) > 0 {
		if err := s.listOffers(store.OfferFilter{Crawl: crawl.ID, Held: true, Verified: records == 0}); err != nil {
			return err
		}
	}
	for _, finding := range findings(attention) {
		say("%s", finding.Detail)
	}
	switch {
	case crawl.State == store.Cancelled:
		return errors.New("the crawl was cancelled")
	case sum.Read == 0:
		return exitError{errors.New("no page could be read"), exitNothingRead}
	}
	return nil
}

// listOffers shows the first of a crawl's offers, since those from a page's text
// are in none of the records that it prints.
func (s *session) listOffers(filter store.OfferFilter) error {
	filter.Limit = mostListed + 1
	found, err := app.FindOffers(s.ctx, s.store, filter)
	if len(found) == 0 {
		return err
	}
	say("It has read these offers; `starter offers` prints what is verified:")
	for _, readings := range found[:min(len(found), mostListed)] {
		o := readings[len(readings)-1]
		say("%10s %s: %s", o.Status, strings.TrimSpace(o.Name+" "+o.Variant), strings.TrimSuffix(app.Price(o.Offer)+", "+app.Conditions(o.Offer), ", "))
	}
	if len(found) > mostListed {
		say("%10s and more", "")
	}
	return err
}

func byCount(counts map[string]int) string {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for i, name := range names {
		names[i] = fmt.Sprintf("%s (%d)", name, counts[name])
	}
	return some(names)
}

func some(names []string) string {
	if len(names) > mostListed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostListed], ", "), len(names)-mostListed)
	}
	return strings.Join(names, ", ")
}

// findings puts what waits for a person into words.
func findings(a app.Attention) (rows []statusRow) {
	add := func(kind, id, state, format string, args ...any) {
		rows = append(rows, statusRow{Kind: kind, ID: id, State: state, Detail: fmt.Sprintf(format, args...)})
	}
	if len(a.BlockedHosts) > 0 {
		add(problemRow, "hosts", "blocked", "The bot is blocked by %s.", some(a.BlockedHosts))
	}
	if len(a.PausedHosts) > 0 {
		add(problemRow, "hosts", "paused", "Paused until `starter resume` or an opt-out: %s.", some(a.PausedHosts))
	}
	for _, failed := range a.FailedHosts[:min(len(a.FailedHosts), mostListed)] {
		add(problemRow, failed.Host, "failed", "In the last crawl of %s, %s.", failed.Host, failed.Why)
	}
	if more := len(a.FailedHosts) - mostListed; more > 0 {
		add(problemRow, "hosts", "failed", "The last crawl failed on %d more.", more)
	}
	for _, page := range a.BrokenPages[:min(len(a.BrokenPages), mostListed)] {
		add(problemRow, page.URL, "broken", "%s: %s.", page.URL, page.Problem)
	}
	if len(a.BrokenPages) > mostListed {
		add(problemRow, "pages", "broken", "More pages are broken; `starter status HOST` lists a host's.")
	}
	for _, rule := range a.UnmatchedRules {
		add(problemRow, rule.Site, "unmatched", "The rule %q of the site %s has never matched.", rule.Rule, rule.Site)
	}
	for _, r := range a.Rotations[:min(len(a.Rotations), mostListed)] {
		kind := "coverage"
		if r.GoesStale {
			kind = problemRow
		}
		add(kind, r.Host, "rotating", "%s", r.Detail)
	}
	if more := len(a.Rotations) - mostListed; more > 0 {
		add("coverage", "hosts", "rotating", "%d more hosts are larger than their budget; `starter status HOST` says how far one is covered.", more)
	}
	for _, page := range a.Importing {
		add(problemRow, page, "importing", "%s is only partly stored so far; a worker or the next crawl finishes that.", page)
	}
	for _, loss := range a.LostOffers[:min(len(a.LostOffers), mostListed)] {
		add(problemRow, loss.Host, "lost", "%s has lost %s (%s), as at %s. `starter offers dismiss %[1]s` notes that you have seen it.",
			loss.Host, count(loss.Offers, "verified offer"), loss.Why, loss.URL)
	}
	if len(a.LostOffers) > mostListed {
		add(problemRow, "offers", "lost", "More verified offers are lost; `starter status HOST` lists a host's.")
	}
	for _, failing := range a.FailingWebhooks {
		add(problemRow, failing.Label, "failing", "The webhook %s has been failing since %s: %s. Its events wait.", failing.Label, output.Time(failing.Since), failing.Why)
	}
	if a.HeldOffers > 0 {
		add(problemRow, "offers", "held", "%s held for review: see `starter offers --held`.", count(a.HeldOffers, "offer"))
	}
	for _, host := range a.FirstReadings[:min(len(a.FirstReadings), mostListed)] {
		add(problemRow, host, "first_reading", "If the first readings on %s are right, `starter offers approve --host %[1]s` verifies them together.", host)
	}
	if a.StaleOffers > 0 {
		add(problemRow, "offers", "stale", "%s stale and no longer shown: see `starter offers --held`.", count(a.StaleOffers, "offer"))
	}
	for _, unread := range a.UnreadHours[:min(len(a.UnreadHours), mostListed)] {
		add("hours", unread.Entity, "unread", "%s", describeUnread(unread))
	}
	if len(a.UnreadHours) > mostListed {
		add("hours", "hours", "unread", "More opening hours cannot be read; `starter hours` names them all.")
	}
	for _, found := range a.Interfaces[:min(len(a.Interfaces), mostListed)] {
		add("interface", found.URL.String(), "announced", "%s announces an interface (%s) at %s: map or dismiss it in a [[site]] entry.", found.Host, found.Kind, found.URL)
	}
	if more := len(a.Interfaces) - mostListed; more > 0 {
		add("interface", "interfaces", "announced", "%d more interfaces are announced; `starter status HOST` lists a host's.", more)
	}
	return rows
}
