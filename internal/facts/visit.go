package facts

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/reason"
)

// Visit is a crawl's turn at one URL, with what is stored of it.
type Visit struct {
	Item frontier.Item
	// Page is what earlier crawls stored, with an empty Key if nothing.
	Page Page
	// Movers are the pages whose permanent redirects lead here.
	Movers []Page

	CrawlKey     string
	CrawlStarted time.Time
	Now          time.Time
	Settings
}

// Settings are the profile's, for the site that a page falls to.
type Settings struct {
	Extractor Extractor
	// Rules maps the names of the site's rules to their fingerprints.
	Rules map[string]string
	// Mapping is the fingerprint of how the site's interface is mapped, if it is.
	Mapping string
	// MaxJump is the largest change of price that passes unchecked, as a fraction.
	MaxJump float64
	MaxAge  time.Duration
	// Volatile are the properties that are kept out of the feed.
	Volatile []string
}

// NewPage returns the visited page with nothing known of its content.
func (v Visit) NewPage(outcome reason.Reason) Page {
	item, key := v.Item, v.Item.Key()
	return Page{
		Key: key, URL: item.URL, Kind: item.Kind, Family: cmp.Or(v.Page.Family, item.Family, key), Parent: item.Parent,
		CrawlKey: v.CrawlKey, Depth: item.Depth, Outcome: outcome, Extractor: v.Extractor, FetchedAt: v.Now, CheckedAt: v.Now,
	}
}

// Skipped decides on a URL that was not requested.
func (v Visit) Skipped(why reason.Reason) Diff {
	d := v.settleMovers(v.Movers, why, "")
	if FateOf(why) != Keep {
		v.withdraw(&d, why)
	} else if v.Page.HasData {
		d.Results = []string{v.Page.Key}
		return d
	}
	// A reservation on the alternate is not got round by way of the page.
	if v.Item.Kind == frontier.Alternate && (!why.Forbids() || why == reason.Disallowed) {
		d.Alternates = append(d.Alternates, AlternateFlag{Page: v.Item.Parent, Failed: true})
	}
	return d
}

// Checked decides on what `starter check` has seen. It stores nothing, but heeds
// the site's word. A move is left to a crawl, which reads the new address.
func (v Visit) Checked(outcome reason.Reason) (d Diff) {
	if outcome != reason.Redirected && FateOf(outcome) != Keep {
		v.withdraw(&d, outcome)
	}
	return d
}

// Unread decides on a request that brought no content. What stays is reported,
// and so is an interface that gives nothing.
func (v Visit) Unread(outcome reason.Reason, detail string) Diff {
	d, problem := v.Skipped(outcome), Problem{Failed, explain(outcome, detail)}
	switch isInterface := v.Item.Kind == frontier.Interface; {
	case isInterface && outcome == reason.Gone:
		page := v.NewPage(outcome)
		page.Problem, page.WithdrawnAt = problem, v.Now
		d.Pages = append(d.Pages, PageWrite{Page: page, As: Read})
	case isInterface && !outcome.Forbids():
		d.Add(v.Flag(problem))
	case FateOf(outcome) == Keep && v.Page.HasData && (v.Page.Problem.Kind == "" || v.Page.Problem.Kind.passes()):
		page := v.Page
		page.Problem, page.MovedTo = problem, ""
		d.Pages = append(d.Pages, PageWrite{Page: page})
	}
	return d
}

// Flag notes a problem with an interface's page, which is then read in full. Its
// data stays as its extractor left it, but the problem is the present site's.
func (v Visit) Flag(problem Problem) Diff {
	page := v.Page
	if page.Key == "" {
		page = v.NewPage(reason.Unreadable)
	}
	page.Problem, page.Extractor.Site, page.ETag, page.LastModified = problem, v.Extractor.Site, nil, nil
	return Diff{Pages: []PageWrite{{Page: page}}}
}

// Forbidden decides on a page that was fetched, and whose data may not be used.
func (v Visit) Forbidden(page Page, links string) Diff {
	d := v.Skipped(page.Outcome)
	page.HasData, page.Worth, page.Problem, page.WithdrawnAt = false, frontier.Nothing, Problem{}, cmp.Or(v.Page.WithdrawnAt, v.Now)
	d.Pages = append(d.Pages, PageWrite{Page: page, As: Read, Links: links})
	return d
}

func (v Visit) withdraw(d *Diff, why reason.Reason) {
	// What is kept of a page that is only gone must go once it is forbidden.
	stands := v.Page.Key != "" && (v.Page.WithdrawnAt.IsZero() || FateOf(why) == Erase || why.Forbids() && !v.Page.Outcome.Forbids())
	// A file that only redirects has no page of its own.
	if stands || v.Item.Kind == frontier.Interface {
		d.Withdrawals = append(d.Withdrawals, Withdrawal{Key: v.Item.Key(), Reason: why})
	}
	// Behind ever new session or signed URLs, the site's word is never heard at the
	// earlier one. robots.txt and opt-outs name that themselves.
	detour := v.Item.StandsIn() || v.Item.Kind == frontier.Interface && v.Item.Seed && v.Item.Parent != ""
	if detour && (why == reason.Gone || why.Forbids() && why != reason.Disallowed && why != reason.OptedOut) {
		d.Withdrawals = append(d.Withdrawals, Withdrawal{Key: v.Item.Parent, Reason: why, IfAt: v.Item.URL})
	}
	if why == reason.Gone && v.Page.HasData && v.Page.Digest != "" {
		d.Rereads = append(d.Rereads, Reread{Key: v.Page.Key, Copy: true})
	}
	if v.Item.Kind == frontier.Alternate {
		d.Withdrawals = append(d.Withdrawals, Withdrawal{Key: v.Item.Parent, Reason: why, Alternates: true})
	}
}

// Redirect is where a redirect leads, as far as this crawl knows.
type Redirect struct {
	Permanent bool
	// End is the key of the last URL that is known on its way, and Outcome what
	// came of that one, if it is settled.
	End     string
	Outcome reason.Reason
}

// Redirected decides on a redirect. A page keeps its facts, with their date, until
// the redirect arrives. A file's pass to its new address as they are.
func (v Visit) Redirected(to Redirect) (d Diff) {
	if v.Item.Kind != frontier.HTMLPage && v.Item.Kind != frontier.Sitemap {
		return d
	}
	movers := v.Movers
	// A copy gets its turn again, since it may be one of the page that moves there.
	if to.Outcome == reason.Duplicate && (len(movers) > 0 || to.Permanent && v.Page.HasData) {
		to.Outcome, d.Rereads = "", []Reread{{Key: to.End}}
	}
	// A page that is withdrawn for another cause takes its hidden facts along.
	if mover := v.Page; to.Permanent && mover.Key != "" && (mover.WithdrawnAt.IsZero() || mover.Outcome != reason.Redirected) {
		mover.WithdrawnAt = time.Time{}
		if movers = append(slices.Clone(movers), mover); arrives(to.Outcome) {
			d.Pages = append(d.Pages, PageWrite{Page: mover})
		}
	}
	d.Add(v.settleMovers(movers, to.Outcome, to.End))
	if !to.Permanent && v.Item.Kind == frontier.HTMLPage && !v.Item.StandsIn() {
		source := v.Page
		if source.Key == "" {
			source = v.NewPage(reason.Redirected)
		}
		// A 304 would not bring back what a stand-in takes over.
		source.Parent, source.CrawlKey, source.Depth, source.ETag, source.LastModified = "", v.CrawlKey, v.Item.Depth, nil, nil
		source.MovedTo, source.WithdrawnAt = "", time.Time{}
		d.Pages = append(d.Pages, PageWrite{Page: source})
	}
	return d
}

// settleMovers withdraws the pages whose move has arrived. The others wait for
// the URL at end or, given an outcome, are reported.
func (v Visit) settleMovers(movers []Page, outcome reason.Reason, end string) (d Diff) {
	for _, mover := range movers {
		if arrives(outcome) {
			d.Withdrawals = append(d.Withdrawals, Withdrawal{Key: mover.Key, Reason: mover.leaves(outcome)})
			continue
		}
		if mover.MovedTo = end; outcome != "" {
			mover.MovedTo = ""
		}
		if outcome != "" && mover.HasData {
			mover.Problem = Problem{MoveFailed, outcome.Explain()}
		}
		d.Pages = append(d.Pages, PageWrite{Page: mover})
	}
	return d
}

func explain(outcome reason.Reason, detail string) string {
	return strings.TrimSuffix(outcome.Explain()+": "+detail, ": ")
}
