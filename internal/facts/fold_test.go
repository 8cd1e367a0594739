package facts

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// sketched returns the first reading of a page that is given as its path, and then
// ">canonical", "offer=price" and "Type:name" in any number.
func sketched(t *testing.T, sketch string, now time.Time) Reading {
	at := func(path string) weburl.URL { return weburl.MustParse("https://shop.example" + path) }
	words := strings.Fields(sketch)
	u := at(words[0])
	r := Reading{Visit: Visit{Item: frontier.Item{URL: u, Kind: frontier.HTMLPage}, Now: now, Settings: Settings{MaxJump: 0.2, MaxAge: 7 * 24 * time.Hour}}}
	var canonical weburl.URL
	var records []extract.Record
	for _, word := range words[1:] {
		if path, ok := strings.CutPrefix(word, ">"); ok {
			canonical = at(path)
		} else if name, price, ok := strings.Cut(word, "="); ok {
			r.Offers = append(r.Offers, offer.Offer{Name: name, Price: price, Currency: "CHF", Sources: []offer.Source{{URL: u.String()}}})
		} else if typ, name, ok := strings.Cut(word, ":"); ok {
			records = append(records, extract.Record{Types: []string{typ}, Data: map[string]any{"name": name, "url": u.String() + "#it"}})
		}
	}
	var err error
	r.Records, err = NewRecords(records, u.String(), "")
	require.NoError(t, err)
	r.Offers, r.Next = offer.Keyed(r.Offers), r.NewPage("ok")
	r.Next.Likeness = LikenessOf(r.Next, r.Content, canonical)
	return r
}

func TestWhichPagesFold(t *testing.T) {
	now := time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)
	for _, c := range [][3]string{
		{"/p A=1 Product:A", "/q A=1 Product:A", "copy"},
		{"/p A=1 BreadcrumbList:all", "/q A=1 BreadcrumbList:sale", "copy"},
		{"/p?x=1 A=1", "/p A=1", "takes over"},
		{"/q >/p A=1", "/p A=1", "takes over"},
		{"/p A=1", "/q >/p A=1 Review:good", "leaves offers"},
		{"/l A=1 B=2", "/l?f=b >/l B=2", "copy"},
		{"/p Park:A", "/q >/p Park:A", "copy"},
		{"/q >/p Park:A", "/p Park:A", "takes over"},
		{"/l A=1 B=2", "/b >/l B=2 Product:B", "leaves offers"},
		{"/p A=1", "/q >/p A=2", "disputed"},
		{"/l A=1 B=2", "/b >/l B=3", "disputed"},
		{"/q >/p A=1", "/r >/p A=2", "disputed"},

		{"/p A=1", "/q A=2", "apart"},
		{"/p A=1 Park:North", "/q A=1 Park:South", "apart"},
		{"/p =1", "/q =1", "apart"},
		{"/p Organization:Shop", "/q Organization:Shop", "apart"},
		{"/p Park:A", "/q >/p Park:B", "apart"},
		{"/l A=1", "/l?page=2 >/l B=2", "apart"},
		{"/ A=1", "/q >/ A=2", "apart"},
	} {
		first, second := sketched(t, c[0], now), sketched(t, c[1], now)
		stored := Compare(first, Stored{}).Decide(Holders{})
		var offers []Offer
		for _, edit := range stored.Edits {
			if edit.Offer != nil {
				offers = append(offers, *edit.Offer)
			}
		}
		var twins []Page
		if q, page := second.TwinQuery(), stored.Pages[0].Page; page.Subject == q.Subject || strings.Join(q.Keys, "") == page.Key {
			twins = second.Twins([]Page{page})
		}
		got := "apart"
		switch fold := second.Fold(Compare(second, Stored{}).Decide(Holders{}), twins, offers); {
		case !fold.Diff.Original.IsZero():
			got = "copy"
		case len(fold.Reading.Movers) > 0:
			got = "takes over"
		case len(fold.Reading.Offers) < len(second.Offers):
			got = "leaves offers"
		case fold.Reading.Next.Disputed:
			got = "disputed"
		}
		require.Equal(t, c[2], got, "%s, and then %s", c[0], c[1])
	}
}
