package crawl

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/galateo-crawler/galateo/internal/document"
	"github.com/galateo-crawler/galateo/internal/evidence"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// read deals with a 200.
func (v *visit) read(ctx context.Context) { v.readDocument(ctx, v.capture.Document(v.Item)) }

func (v *visit) readDocument(ctx context.Context, capture document.Capture) {
	capture.Links, capture.Seed = v.wantsLinks(), v.Extractor.Seeded
	x := v.gate.Extract(v.extractor, capture)
	alternate, sharesWith := v.alternateAmong(ctx, x.Alternates)
	known := alternate == v.Page.Alternate
	if !alternate.IsZero() && (!known || !v.Page.AlternateFailed && !v.Page.AlternateShared) {
		capture.WithoutMarkup = true
		x = v.gate.Extract(v.extractor, capture)
	}
	outcome := x.Outcome(capture, politeness.Bot(v.Profile))
	v.Item.Kind, v.capture.Outcome, v.capture.Detail = x.Kind, outcome.Reason, outcome.Detail
	page := v.NewPage(outcome.Reason)
	page.ETag, page.LastModified = facts.Validators(capture.Header)
	page.Signals, page.HasLinks = outcome.Signals, x.HasLinks && !outcome.Verdict.Reserved
	switch {
	case outcome.Reason == reason.Redirected:
		v.refresh(ctx, x.Refresh, outcome.Verdict.NoIndex)
	case outcome.Reason.Forbids():
		v.settle(facts.Notes{})
		v.decided.Facts = v.Forbidden(page, frontier.EncodeLinks(x.Links))
	case x.Err != nil:
		v.unread()
	default:
		page.RereadAt, page.Notes, page.Context, page.Alternate = x.RereadAt, x.Notes, x.Context, alternate
		page.AlternateFailed, page.AlternateShared = known && v.Page.AlternateFailed, known && v.Page.AlternateShared
		page.Likeness = facts.LikenessOf(page, x.Content, v.filter.Clean(x.Canonical))
		page.Worth = v.appraise(page, x.Links, len(x.Offers) > 0)
		v.settle(x.Notes)
		v.note(x)
		v.evidence = evidence.Take(capture, cmp.Or(v.capture.Status, http.StatusOK), x, v.Page, v.Profile.Evidence.Pages)
		v.reading = &facts.Reading{Visit: v.Visit, Content: x.Content, Next: page, Links: frontier.EncodeLinks(x.Links), SharesWith: sharesWith}
	}
	v.discover(ctx, x.Links, page, outcome.Verdict)
}

// refresh deals with a page that only sends its reader on, as with a temporary redirect.
func (v *visit) refresh(ctx context.Context, target weburl.URL, noIndex bool) {
	v.capture.Refresh = target
	if v.redirect(ctx); noIndex && v.Page.HasData {
		v.decided.Facts = v.Skipped(reason.NoIndex)
	}
}

// alternateAmong returns the page's alternate or else, if another page announced it
// first, that page's key. An alternate stands and falls with the first.
func (v *visit) alternateAmong(ctx context.Context, announced []weburl.URL) (alternate weburl.URL, sharesWith string) {
	for _, u := range announced {
		if _, excluded := v.filter.Exclude.Match(u); excluded {
			continue
		}
		// If the store fails here, so does the commit that follows.
		stored, _ := v.store.Pages.Get(ctx, u)
		owner, taken := stored.Parent, stored.Key != "" && stored.WithdrawnAt.IsZero()
		if !taken {
			var entry frontier.Entry
			entry, taken, _ = v.store.Frontier.Entry(ctx, v.Crawl.ID, u)
			owner = entry.Parent
		}
		if taken && owner != v.Item.Key() && !slices.ContainsFunc(v.Movers, func(mover facts.Page) bool { return mover.Key == owner }) {
			return weburl.URL{}, owner
		}
		return u, ""
	}
	return weburl.URL{}, ""
}

// maxAnnounced bounds the interfaces that one run flags.
const maxAnnounced = 10

// note adds what is news of the site's interfaces and rules.
func (v *visit) note(x document.Extraction) {
	for _, found := range x.Announced {
		if !v.announced[found.URL] && len(v.announced) < maxAnnounced {
			if v.announced[found.URL] = true; !found.DealtWith(v.Profile) {
				v.decided.Announced = append(v.decided.Announced, found)
			}
		}
	}
	for name, fingerprint := range v.Rules {
		matched := slices.Contains(x.Matched, name)
		if before, noted := v.rulesRun[fingerprint]; x.Kind == frontier.HTMLPage && (!noted || matched && !before) {
			if v.rulesRun[fingerprint] = matched; v.decided.RulesRun == nil {
				v.decided.RulesRun = map[string]bool{}
			}
			v.decided.RulesRun[fingerprint] = matched
		}
	}
}

// notModified deals with a 304.
func (v *visit) notModified(ctx context.Context) {
	h := v.capture.Header
	page, sameETag := v.Revalidated(h)
	verdict := page.Signals.Judge(politeness.Bot(v.Profile), v.Now)
	v.Item.Kind = page.Kind
	switch refusal := politeness.Forbidden(verdict, page.Kind); {
	case refusal.Reason != "":
		v.capture.Outcome, v.capture.Detail = refusal.Reason, refusal.Detail
		page.Outcome, page.Alternate, page.HasLinks = refusal.Reason, weburl.URL{}, page.HasLinks && v.wantsLinks() && !verdict.Reserved
		v.decided.Facts = v.Forbidden(page, frontier.EncodeLinks(v.storedLinks))
	case page.Outcome.Forbids():
		v.readInFull("the reservation is lifted")
		return
	case !sameETag:
		v.readInFull("the 304 has another ETag")
		return
	case page.Kind == frontier.Interface && document.NamesOtherNext(page.URL, h, v.storedLinks):
		v.readInFull("the 304 names another next page")
		return
	default:
		page.Worth = v.appraise(page, v.storedLinks, page.Worth == frontier.OwnData && page.Subject != "")
		v.reading = &facts.Reading{Visit: v.Visit, Next: page, Unchanged: true}
	}
	v.settle(page.Notes)
	v.discover(ctx, v.storedLinks, page, verdict)
}

func (v *visit) readInFull(why string) {
	again := v.Item
	again.Attempts, again.Failed = again.Attempts+1, ""
	v.capture.Detail, v.reordered = why+", so the page is read in full", true
	v.decided.Facts, v.decided.Again = v.ReadInFull(), []frontier.Item{again}
}
