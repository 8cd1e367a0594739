package crawl

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/reservation"
	"github.com/galateo-crawler/galateo/internal/store"
)

// read deals with a 200.
func (v *visit) read(ctx context.Context) func(*store.Tx) {
	var c content
	err := v.parse(func() (err error) {
		c, err = v.decode(ctx)
		return err
	})
	signals := reservation.Collect(v.response.Header, c.metas, v.bot.Token)
	verdict := signals.Judge(v.bot, v.now())
	v.response.Outcome, v.response.Detail = v.outcome(verdict, c, err)
	switch outcome := v.response.Outcome; {
	case v.turn.probe != nil:
		return v.settleUnread
	case outcome.Forbids():
		c.Reading, c.alternate, c.announced = Reading{}, noURL, nil
		if verdict.Reserved {
			c.links, c.hasLinks = nil, false
		}
	case err != nil && len(c.links) == 0:
		return v.settleUnread
	}
	page := v.newPage(signals, c)
	if err != nil && !verdict.Reserved {
		page.ETag, page.LastModified = nil, nil // a sitemap past its limit: what came before counts, this time
	}
	found, links := v.discover(ctx, c.links, c.alternate, page, verdict), encodeLinks(c.links)
	c.announced = slices.DeleteFunc(c.announced, func(a store.AnnouncedInterface) bool { return v.noted[a.URL] })
	c.announced = c.announced[:min(len(c.announced), max(0, maxNoted-len(v.noted)))]
	for _, announced := range c.announced {
		v.noted[announced.URL] = true
	}
	return func(t *store.Tx) { v.save(t, page, c, links, found) }
}

// maxNoted bounds the interfaces that one turn flags.
const maxNoted = 10

// outcome names what came of a page, and gives the detail for the log.
func (v *visit) outcome(verdict reservation.Verdict, c content, err error) (reason.Reason, string) {
	if refusal := v.forbidden(verdict); !refusal.Free() {
		return refusal.Reason, refusal.Detail
	}
	details := slices.Concat(c.Notes.Problems, []string{verdict.Warning})
	if verdict.NoFollow {
		details = append(details, "nofollow")
	}
	if verdict.License != "" {
		details = append(details, "RSL licence, not evaluated: "+verdict.License)
	}
	if c.badLinks > 0 {
		details = append(details, fmt.Sprintf("links not followed for their user info or for being over 8 KiB: %d", c.badLinks))
	}
	detail := strings.Join(slices.DeleteFunc(details, func(d string) bool { return d == "" }), "; ")
	switch {
	case errors.Is(err, errNotHTML):
		return reason.NotHTML, mediaType(v.response.Header)
	case err != nil:
		return unreadable(err), err.Error()
	case len(c.Records) > 0 || v.item.Kind == store.Sitemap || !c.alternate.IsZero():
		return reason.OK, detail
	case c.Found > 0:
		return reason.Filtered, detail
	}
	return reason.NoData, detail
}

// forbidden says why a page's data may not be used. Sitemaps are marked
// noindex as a matter of course, and have no data.
func (v *visit) forbidden(verdict reservation.Verdict) store.Hold {
	if !verdict.Reserved && verdict.NoIndex && v.item.Kind != store.Sitemap {
		return store.Hold{Reason: reason.NoIndex, Detail: verdict.Detail}
	}
	return reserved(verdict)
}

func (v *visit) newPage(signals reservation.Signals, c content) store.Page {
	item, h := v.item, v.response.Header
	key := store.PageKey(item.URL)
	return store.Page{
		Key: key, URL: item.URL, Kind: item.Kind, Family: cmp.Or(item.Page.Family, item.Family, key), Parent: item.Parent,
		CrawlKey: v.Crawl.Key, Depth: item.Depth, Outcome: v.response.Outcome,
		ETag: validator(h.Get("ETag")), LastModified: validator(h.Get("Last-Modified")), Reader: v.recipe.print, RereadAt: c.RereadAt,
		Signals: signals, Notes: c.Notes, HasLinks: c.hasLinks,
		Alternate: c.alternate, AlternateFailed: c.alternate == item.Page.Alternate && item.Page.AlternateFailed,
		AlternateShared: c.alternate == item.Page.Alternate && item.Page.AlternateShared,
	}
}

// validator keeps a header for the next request, unless it could not be sent back.
func validator(value string) []byte {
	if len(value) > 1024 || strings.ContainsFunc(value, func(c rune) bool { return c < ' ' || c == 0x7f }) {
		return nil
	}
	return []byte(value)
}

func (v *visit) save(t *store.Tx, page store.Page, c content, links string, found discovery) {
	before := v.item.Page
	if page.Outcome.Forbids() {
		v.leave(t, v.item, page.Outcome)
	} else {
		c.PassStart, c.Forget = v.Crawl.StartedAt, before.Key != "" && v.recipe.keepsLessThan(before.Reader)
		if page.Kind == store.Interface && v.item.Seed {
			t.BeginInterface(page, v.site.Name)
		}
		saved := t.SaveContent(page, before.Key == "", c.Content)
		page.HasData, page.Problem = saved.HasData, problem(c, saved)
		if saved.Kept {
			page.RereadAt = t.Now() // a 304 would keep those facts for ever
		}
	}
	t.SavePage(page, links)
	if !before.Alternate.IsZero() && before.Alternate != page.Alternate {
		t.WithdrawAlternates(page.Key, store.PageKey(page.Alternate), reason.Gone)
	}
	if c.sharesWith != "" {
		t.SetAlternateShared(v.Crawl.ID, c.sharesWith)
	}
	for _, announced := range c.announced {
		t.NoteInterface(announced)
	}
	if page.Kind == store.Alternate && !page.Outcome.Forbids() {
		t.SetAlternateFailed(v.Crawl.ID, page.Parent, c.Found == 0)
	}
	v.settleRead(t, page, page.Outcome, found)
}

const dataKept = "its markup is missing or broken, so its earlier data is kept for now"

// problem says what a person should look at on a page.
func problem(c content, saved store.Saved) string {
	if broken := slices.Compact(slices.Sorted(slices.Values(slices.Concat(saved.BrokenRules, c.Expected)))); len(broken) > 0 {
		return "rule matches nothing: " + strings.Join(broken, ", ")
	}
	if saved.Kept {
		return dataKept
	}
	return ""
}

func (v *visit) settleRead(t *store.Tx, page store.Page, outcome reason.Reason, found discovery) {
	t.Settle(v.Share, v.item, outcome, page.Notes)
	v.queue(t, found)
	if page.Kind == store.Interface && !page.Outcome.Forbids() && !found.continues {
		t.EndInterface(page, v.Crawl.StartedAt)
	}
	if page.HasData {
		t.Announce(v.Crawl.ID, page.Key)
	}
}

// notModified deals with a 304. Headers that it omits stay in force.
func (v *visit) notModified(ctx context.Context, links []link) func(*store.Tx) {
	page, h := v.item.Page, v.response.Header
	v.item.Kind = page.Kind
	page.Signals, page.CrawlKey, page.Depth = page.Signals.Revalidated(h), v.Crawl.Key, v.item.Depth
	verdict := page.Signals.Judge(v.bot, v.now())
	refusal, etag := v.forbidden(verdict), validator(h.Get("ETag"))
	switch {
	case !refusal.Free():
		v.response.Outcome, v.response.Detail = refusal.Reason, refusal.Detail
	case page.Outcome.Forbids():
		return v.readInFull("the reservation is lifted")
	case isStrong(etag) && isStrong(page.ETag) && !sameTag(etag, page.ETag):
		return v.readInFull("the 304 has another ETag")
	case page.Kind == store.Interface && v.namesOtherNext(links):
		return v.readInFull("the 304 names another next page")
	}
	if len(etag) > 0 && len(page.ETag) == 0 {
		page.ETag = etag
	}
	if modified := validator(h.Get("Last-Modified")); len(modified) > 0 {
		page.LastModified = modified
	}
	alternate := page.Alternate
	if !refusal.Free() {
		alternate = noURL
	}
	found := v.discover(ctx, links, alternate, page, verdict)
	return func(t *store.Tx) {
		page := page
		if !refusal.Free() && refusal.Reason != page.Outcome {
			v.leave(t, v.item, refusal.Reason)
			page.Outcome, page.HasData, page.HasLinks, page.Alternate, page.Problem = refusal.Reason, false, false, noURL, ""
			t.SavePage(page, "")
		} else {
			t.ConfirmPage(page)
		}
		v.settleRead(t, page, v.response.Outcome, found)
	}
}

func (v *visit) readInFull(why string) func(*store.Tx) {
	v.response.Detail, v.reordered = why+", so the page is read in full", true
	return func(t *store.Tx) {
		t.ForgetValidators(v.item.Page.Key)
		t.Again(v.Share, v.item, "")
	}
}

func isStrong(etag []byte) bool { return len(etag) > 0 && !bytes.HasPrefix(etag, []byte("W/")) }

// sameTag overlooks the suffix that Apache adds to a compressed 200 but not to its 304.
func sameTag(a, b []byte) bool {
	plain := func(tag []byte) []byte { return bytes.TrimSuffix(bytes.TrimSuffix(tag, []byte(`"`)), []byte("-gzip")) }
	return bytes.Equal(plain(a), plain(b))
}
