package app

import (
	"context"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/document"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
)

// Attention is what waits for a person, with the causes in words.
type Attention struct {
	BlockedHosts, PausedHosts []string
	// FailedHosts leaves out those that are blocked.
	FailedHosts []FailedHost
	// BrokenPages lists the first hundred pages that no longer read as they did.
	BrokenPages []PageProblem
	// UnmatchedRules have run, and never matched.
	UnmatchedRules []SiteRule
	// StaleOffers leaves out those on which a person has decided.
	HeldOffers, StaleOffers int
	LostOffers              []Loss
	// FirstReadings are hosts with held offers that one approval can verify together.
	FirstReadings []string
	// Importing are the files that are only partly stored.
	Importing []string
	// Rotations are the hosts that are larger than their budget.
	Rotations []Rotation
	// Interfaces are announced by sites, and neither mapped nor dismissed.
	Interfaces []facts.Announced
	// UnreadHours are those of the first hundred entities that have any.
	UnreadHours []store.UnreadHours
	// FailingWebhooks belong to no host.
	FailingWebhooks []store.FailingWebhook
}

// FailedHost is a host whose last crawl went wrong.
type FailedHost struct{ Host, Why string }

// PageProblem is a page that no longer reads as it did.
type PageProblem struct{ URL, Problem string }

// SiteRule names a rule of a site's entry.
type SiteRule struct{ Site, Rule string }

// Loss counts the verified offers that have left a host's outputs for one cause.
type Loss struct {
	Host, Why string
	Offers    int
	// URL is one of their pages.
	URL string
}

// NeedsAttention returns what waits for a person: on one host, on those of a
// crawl, or else on all.
func NeedsAttention(ctx context.Context, s *store.Store, host, crawl string) (a Attention, err error) {
	p, err := s.Settings.Profile(ctx)
	if err != nil {
		return a, err
	}
	// Nothing reads the pages of a site that has left the profile, so they cannot mend.
	filter := store.AttentionFilter{Host: host, Crawl: crawl, Sites: facts.SitesOf(p)}
	stored, err := s.Hosts.Attention(ctx, filter)
	a = Attention{
		BlockedHosts: stored.BlockedHosts, PausedHosts: stored.PausedHosts, HeldOffers: stored.HeldOffers, StaleOffers: stored.StaleOffers,
		FirstReadings: stored.FirstReadings,
		Importing:     stored.Importing,
		Interfaces:    slices.DeleteFunc(stored.Interfaces, func(found facts.Announced) bool { return found.DealtWith(p) }),
	}
	for _, failed := range stored.FailedHosts {
		a.FailedHosts = append(a.FailedHosts, FailedHost{failed.Host, explainLastError(failed.Why)})
	}
	a.Rotations = rotations(p, stored.Coverage)
	reported := map[SiteRule]bool{}
	for _, page := range stored.BrokenPages {
		a.BrokenPages = append(a.BrokenPages, PageProblem{page.URL, explainProblem(page)})
		for rule := range strings.SplitSeq(page.Problem.Detail, ", ") {
			reported[SiteRule{page.Site, rule}] = page.Problem.Kind == facts.RuleUnmatched
		}
	}
	for i := 0; i < len(p.Sites) && len(stored.UnmatchedRules) > 0; i++ {
		site := p.Sites[i]
		for _, rule := range site.Rules {
			if !reported[SiteRule{digest.Of(site.Name), rule.Name}] && slices.Contains(stored.UnmatchedRules, document.RuleFingerprint(site, rule)) {
				a.UnmatchedRules = append(a.UnmatchedRules, SiteRule{site.Name, rule.Name})
			}
		}
	}
	for _, loss := range stored.LostOffers {
		a.LostOffers = append(a.LostOffers, Loss{loss.Host, explainLoss(loss.Reason), loss.Offers, loss.URL})
	}
	if err == nil && host == "" {
		a.FailingWebhooks, err = s.Webhooks.Failing(ctx)
	}
	if err != nil {
		return a, err
	}
	err = s.Entities.UnreadHours(ctx, store.EntityFilter{Filter: store.Filter{Host: host, Limit: 100}, Crawl: crawl}, func(unread store.UnreadHours) error {
		a.UnreadHours = append(a.UnreadHours, unread)
		return nil
	})
	return a, err
}

func explainLastError(why reason.Reason) string {
	switch why {
	case reason.CannotSend:
		return why.Explain()
	case reason.Cooldown, reason.Blocked:
		return "it was given up: " + why.Explain()
	}
	return "nothing was read: " + why.Explain()
}

func explainProblem(page store.BrokenPage) string {
	switch detail := page.Problem.Detail; page.Problem.Kind {
	case facts.RuleUnmatched:
		return "rule matches nothing: " + detail
	case facts.PriceMissing:
		return "a block has lost its price, so its earlier offer is kept; rule: " + detail
	case facts.Doubtful:
		return "its markup is missing or broken, so its earlier data is kept for now"
	case facts.MoveFailed:
		return "it has moved, but its new address gave nothing, so its earlier data is kept: " + detail
	case facts.Unfinished:
		return "the interface is not read to its end: the next page came before, is opted out or is past max_pages"
	default:
		if page.Kind == frontier.Interface {
			return "the interface gave nothing: " + detail
		}
		return "it could not be read, so its earlier data is kept: " + detail
	}
}

func explainLoss(why reason.Reason) string {
	switch why {
	case "":
		return "most of a page's offers are no longer on it"
	case reason.Redirected:
		return "moved for good, and not found at the new address"
	}
	return why.Explain()
}
