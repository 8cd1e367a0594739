package app

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

const replyTime = "2 January 2006, 15:04 UTC"

// HostName writes an international name both ways, since two can look alike.
func HostName(host string) string {
	if name := weburl.ReadableHost(host); name != host {
		return name + " (" + host + ")"
	}
	return host
}

func hostNames(hosts []string) string {
	names := make([]string, len(hosts))
	for i, host := range hosts {
		names[i] = HostName(host)
	}
	return OrNone(names)
}

// OrNone lists names, or says "none".
func OrNone(names []string) string { return cmp.Or(strings.Join(names, ", "), "none") }

func readable(u weburl.URL) string { return weburl.ReadablePath(u.String()) }

// Coverage says in words what an opt-out of target covers.
func Coverage(target weburl.Target) string {
	hosts := HostName(target.Host) + " and its subdomains"
	if _, err := netip.ParseAddr(target.Host); err == nil {
		hosts = target.Host
	}
	if target.Path == "" {
		return "all of " + hosts
	}
	return "the paths starting with " + weburl.ReadablePath(target.Path) + " on " + hosts
}

// AlreadyOptedOut says that an entry makes a new one needless.
func AlreadyOptedOut(o politeness.OptOut) string {
	return fmt.Sprintf("Already opted out since %s: %s. The register needs no new entry.", o.At.UTC().Format(replyTime), Coverage(o.Target))
}

// Line is one labelled fact.
type Line struct{ Label, Text string }

// Lines returns the impact as the CLI and the console show it.
func (impact Impact) Lines() []Line {
	lines := []Line{
		{"Known hosts covered", hostNames(impact.Hosts)},
		{"Data withdrawn", Count(impact.Records, "record") + " and " + Count(impact.Offers, "offer") + " from " + Count(impact.Pages, "page")},
		{"Crawls and schedules affected", OrNone(slices.Concat(impact.Crawls, impact.Schedules, impact.EndedSchedules))},
	}
	if len(impact.EndedSchedules) > 0 {
		lines = append(lines, Line{"Schedules that end", OrNone(impact.EndedSchedules)})
	}
	if len(impact.Unseeded) > 0 {
		lines = append(lines, Line{"No longer crawled", hostNames(impact.Unseeded)})
	}
	if len(impact.StillCrawled) > 0 || len(impact.Unseeded) == 0 {
		lines = append(lines, Line{"Still crawled on " + weburl.ReadableHost(weburl.RegistrableDomain(impact.Target.Host)), hostNames(impact.StillCrawled)})
	}
	return lines
}

// Reply holds words that staff can paste into their answer to the owner, and what
// they should know before they do.
type Reply struct {
	Text     string
	Warnings []Warning
}

// ReplyTo words an entry of the register. It claims a withdrawal only if one is on
// record, and owns up to a redirect that leads out of what is covered.
func ReplyTo(ctx context.Context, s *store.Store, o politeness.OptOut) (reply Reply, err error) {
	p, err := s.Settings.Profile(ctx)
	if err != nil {
		return reply, err
	}
	pages, err := s.OptOuts.Withdrawn(ctx, o.ID)
	if err != nil {
		return reply, err
	}
	near, err := surroundingsOf(ctx, s, o.Target)
	if err == nil {
		reply.Warnings, err = near.redirectWarnings(ctx, s)
	}
	data := "It publishes no data from there."
	if pages > 0 {
		data = "The data it had collected there is withdrawn."
	}
	if i := slices.IndexFunc(reply.Warnings, func(w Warning) bool { return !w.movedTo.IsZero() }); i >= 0 {
		data += " That address redirects to " + readable(reply.Warnings[i].movedTo) + ", which this opt-out does not cover."
	}
	reply.Text = fmt.Sprintf("As of %s, %s no longer requests anything that this opt-out covers: %s. %s The opt-out is permanent; its reference is %s.",
		o.At.UTC().Format(replyTime), p.Bot.Token, Coverage(o.Target), data, o.ID)
	return reply, err
}
