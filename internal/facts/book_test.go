package facts

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

const day = 24 * time.Hour

// book holds one host's facts in memory, and applies diffs as the store does.
type book struct {
	now     time.Time
	pages   map[string]Page
	records map[string]Record
	offers  map[string]Offer
	history map[string][]Price
	// replayed is what a reader of the feed has, by ID.
	replayed map[string]string
}

func newBook() *book {
	return &book{time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), map[string]Page{}, map[string]Record{}, map[string]Offer{}, map[string][]Price{}, map[string]string{}}
}

func keyOf(path string) string { return "https://alpfon.example" + path }

func (b *book) visit(path string) Visit {
	v := Visit{
		Item: frontier.Item{URL: weburl.MustParse(keyOf(path)), Kind: frontier.HTMLPage}, Page: b.pages[keyOf(path)],
		Now: b.now, CrawlStarted: b.now, Settings: Settings{MaxJump: 0.2, MaxAge: 7 * day},
	}
	for _, key := range slices.Sorted(maps.Keys(b.pages)) {
		if mover := b.pages[key]; mover.MovedTo == keyOf(path) {
			v.Movers, v.Item.Family = append(v.Movers, mover), mover.Family
		}
	}
	return v
}

// read reads a page with plans, each written as "name=price" or "name=price=sku".
func (b *book) read(path string, plans ...string) {
	var found []extract.Record
	for _, plan := range plans {
		parts := strings.Split(plan, "=")
		data := map[string]any{"@type": "Product", "name": parts[0], "offers": map[string]any{"@type": "Offer", "price": parts[1], "priceCurrency": "CHF"}}
		if len(parts) > 2 {
			data["sku"] = parts[2]
		}
		found = append(found, extract.Record{Types: []string{"Product"}, Syntax: extract.JSONLD, Data: data})
	}
	v := b.visit(path)
	r := Reading{Visit: v, Next: v.NewPage(reason.OK)}
	r.Records, _ = NewRecords(found, keyOf(path), "")
	r.Offers, r.Found, r.Markup = offer.Read(found, offer.Origin{URL: keyOf(path), Now: b.now}).Offers, len(found), true
	stored := Stored{Moving: map[string]bool{}}
	for _, key := range append([]string{keyOf(path)}, r.Needs().Movers...) {
		stored.Moving[key] = key != keyOf(path)
		stored.Records, stored.Offers = append(stored.Records, onPage(b.records, key)...), append(stored.Offers, onPage(b.offers, key)...)
	}
	comparison := Compare(r, stored)
	var holders Holders
	records, offers := comparison.WantedIDs()
	for _, id := range records {
		if holder, ok := b.records[id]; ok {
			holders.Records = append(holders.Records, holder.Fact)
		}
	}
	for _, id := range offers {
		if holder, ok := b.offers[id]; ok {
			holders.Offers = append(holders.Offers, holder)
		}
	}
	b.apply(comparison.Decide(holders))
}

func onPage[F interface{ fact() Fact }](all map[string]F, key string) []F {
	list := slices.DeleteFunc(slices.Collect(maps.Values(all)), func(f F) bool { return f.fact().Page != key })
	slices.SortFunc(list, func(a, b F) int {
		return cmp.Or(a.fact().Position-b.fact().Position, cmp.Compare(a.fact().ID, b.fact().ID))
	})
	return list
}

func (b *book) apply(d Diff) {
	for _, e := range d.Edits {
		b.edit(e)
	}
	for _, write := range d.Pages {
		b.pages[write.Key] = write.Page
		for _, r := range onPage(b.records, write.Key) {
			if !r.Frozen && write.As != Noted {
				r.ConfirmedAt = b.now
			}
			b.records[r.ID] = r
		}
		for _, o := range onPage(b.offers, write.Key) {
			if !o.Frozen && write.As != Noted {
				o.ConfirmedAt = b.now
			}
			b.offers[o.ID] = o
		}
	}
	for _, w := range d.Withdrawals {
		b.sweep(w)
	}
}

func (b *book) edit(e Edit) {
	id := e.Fact().ID
	switch {
	case e.Op == Delete:
		delete(b.records, id)
	case e.Record != nil:
		b.records[id] = *e.Record
	default:
		b.offers[id], b.history[id] = *e.Offer, append(b.history[id], e.Prices...)
	}
	for _, change := range e.Changes {
		if _, has := b.replayed[id]; has == (change.Kind == Added) {
			panic("the feed has " + string(change.Kind) + " out of turn for " + id)
		}
		if b.replayed[id] = change.New; change.Kind == Withdrawn {
			delete(b.replayed, id)
		}
	}
}

func (b *book) sweep(w Withdrawal) {
	erase := FateOf(w.Reason) == Erase
	for _, r := range onPage(b.records, w.Key) {
		r.WithdrawnAt, r.WithdrawnWhy, r.Data = cmp.Or(r.WithdrawnAt, b.now), w.Reason, ""
		b.records[r.ID] = r
		if delete(b.replayed, r.ID); erase {
			delete(b.records, r.ID)
		}
	}
	for _, o := range onPage(b.offers, w.Key) {
		if !o.Hidden() {
			o.WithdrawnAt, o.WithdrawnWhy, o.Lost = b.now, w.Reason, NeedsGlance(w.Reason) && o.Shown != ""
		}
		b.offers[o.ID] = o
		if delete(b.replayed, o.ID); erase {
			delete(b.offers, o.ID)
		}
	}
	page := b.pages[w.Key]
	page.Outcome, page.HasData, page.MovedTo, page.Problem, page.WithdrawnAt = w.Reason, false, "", Problem{}, b.now
	b.pages[w.Key] = page
}

// current returns the records and verified offers that are not withdrawn, by ID.
func (b *book) current() map[string]string {
	values := map[string]string{}
	for id, r := range b.records {
		if !r.Hidden() {
			values[id] = r.Data
		}
	}
	for id, o := range b.offers {
		if !o.Hidden() && o.Shown != "" {
			values[id] = o.Shown
		}
	}
	return values
}

// lines returns a page's offers as "name price status reason", and the lost ones as "name lost".
func (b *book) lines(path string) (lines []string) {
	for _, o := range onPage(b.offers, keyOf(path)) {
		if o.Lost {
			lines = append(lines, o.lastVerified().Name+" lost")
		}
		for _, view := range o.Views(b.now, 7*day) {
			if !o.Hidden() {
				lines = append(lines, strings.TrimSpace(strings.Join([]string{view.Name, view.Price, string(view.Status), string(view.Reason)}, " ")))
			}
		}
	}
	return lines
}
