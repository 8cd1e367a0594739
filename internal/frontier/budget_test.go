package frontier

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

func at(path string) weburl.URL { return weburl.MustParse("https://shop.example" + path) }

func TestShapes(t *testing.T) {
	for path, want := range map[string]string{
		"/":                      "/",
		"/blue-shirt":            "/*",
		"/item-17.html":          "/item-9",
		"/product/blue-shirt/":   "/product/*",
		"/de-ch/product/a/b":     "/de-ch/product/*/*",
		"/archive/2026/03":       "/archive/9/9",
		"/list?size=2&b=1&b=2":   "/list?b&size",
		"/shelf/shoes?colour=9":  "/shelf/*?colour",
		"/events/2026-03-01?x=1": "/events/9?x",
	} {
		shape, _ := shapeOf(at(path))
		require.Equal(t, want, shape, path)
	}
}

func TestNextPages(t *testing.T) {
	for _, c := range []struct {
		page, link string
		next       bool
	}{
		{"/list", "/list?page=2", true},
		{"/list?a=1&page=2", "/list?page=3&a=1", true},
		{"/blog/", "/blog/page/2/", true},
		{"/list?p=9", "/list;jsessionid=1?p=10", true},
		{"/list", "/list?page=3", false},
		{"/list", "/list?page=2&colour=red", false},
		{"/list", "/other?page=2", false},
		{"/product/1", "/product/2", false},
	} {
		links := MarkNext(at(c.page), []Link{{URL: at(c.link), Kind: HTMLPage}}, weburl.URL{})
		require.Equal(t, c.next, DecodeLinks(EncodeLinks(links))[0].Next, "%+v", c)
	}
}

// learnt has products that pay, and a calendar and filters that do not.
func learnt() (y Yields) {
	for i := range 8 {
		y = y.With(Item{URL: at(fmt.Sprint("/product/", i))}, OwnData)
		y = y.With(Item{URL: at(fmt.Sprint("/events/", i))}, Nothing)
		y = y.With(Item{URL: at(fmt.Sprintf("/list?%c=1", 'a'+i))}, Nothing)
	}
	return y.With(Item{URL: at("/list?page=2")}, Leads)
}

func TestWhatIsDeferred(t *testing.T) {
	const now = Priority(-1)
	for _, c := range []struct {
		path                        string
		priority                    Priority
		discovered, spent, explored int
		known                       bool
		want                        Priority
	}{
		{path: "/events/77", priority: NewPage, discovered: 50, want: now},
		{path: "/events/77", priority: NewPage, discovered: 51, want: Sunk},
		{path: "/events/77", priority: FreshPage, want: Sunk},
		{path: "/list?a=1&b=1", priority: NewPage, want: Sunk},
		{path: "/list?a=2", priority: NewPage, want: Sunk},
		{path: "/list?start=24", priority: NewPage, want: now},
		{path: "/list?sort=up&page=2", priority: NewPage, want: now},
		{path: "/list?page=3", priority: NewPage, want: now},
		{path: "/about", priority: NewPage, explored: 49, want: now},
		{path: "/about", priority: NewPage, explored: 50, want: Sunk},
		{path: "/about", priority: NewPage, explored: 25, known: true, want: Sunk},
		{path: "/product/77", priority: NewPage, spent: 99, explored: 99, want: now},
		{path: "/product/77", priority: KnownPage, spent: 49, want: now},
		{path: "/product/77", priority: KnownPage, spent: 50, want: Rotation},
		{path: "/product/77", priority: KnownPage, discovered: 100, spent: 99, want: now},
		{path: "/product/77", priority: ChangedPage, spent: 66, want: now},
		{path: "/product/77", priority: ChangedPage, spent: 67, want: Rotation},
		{path: "/events/77", priority: Sunk, want: now},
	} {
		h := HostCrawl{Scope: Scope{MaxPages: 100}, Yields: learnt(), Counts: Counts{Discovered: int64(cmp.Or(c.discovered, 101)), Spent: int64(c.spent)}}
		h.Yields.Explored = c.explored
		got, sinks := h.Defer(Item{URL: at(c.path), Kind: HTMLPage, Priority: c.priority, Budgeted: true}, c.known)
		if !sinks {
			got = now
		}
		require.Equal(t, c.want, got, "%+v", c)
	}
}

func TestWhatEveryPageRepeatsIsWorthNothing(t *testing.T) {
	y, featured := learnt(), []Link{{URL: at("/product/1")}, {URL: at("/about")}}
	for i, c := range []struct {
		sample Sample
		want   Worth
	}{
		{Sample{Digest: "footer"}, OwnData},
		{Sample{Digest: "footer", Links: featured}, Leads},
		{Sample{Digest: "footer", Links: featured}, Nothing},
		{Sample{Digest: "a ride"}, OwnData},
		{Sample{Digest: "footer", Priced: true}, OwnData},
		{Sample{Links: []Link{{URL: at("/product/2")}}, View: true}, Nothing},
		{Sample{Links: []Link{{URL: at("/product/2")}}}, Leads},
	} {
		var got Worth
		got, y = y.Appraise(at("/page"), c.sample)
		require.Equal(t, c.want, got, "sample %d", i)
	}
}

func TestYieldsStayBoundedAndKeepWhatPays(t *testing.T) {
	y := learnt()
	for i := range 1000 {
		y = y.With(Item{URL: at(fmt.Sprintf("/x%dx/a?q%[1]dq=1", i))}, Nothing)
	}
	require.Len(t, y.Families, maxFamilies)
	require.True(t, y.pays(at("/product/1")))
}

func TestASitemapsDeadEntriesDoNotKeepTheTop(t *testing.T) {
	h, met := HostCrawl{Scope: Scope{MaxPages: 8}}, map[weburl.URL]bool{}
	for day := range 10 {
		var items []Item
		for i := range 1000 {
			items = append(items, Item{URL: at(fmt.Sprint("/p/", i)), Priority: NewPage, Budgeted: true})
		}
		chosen, left := h.Choose(Listing{ReadBefore: time.Date(2027, 1, 1+day, 0, 0, 0, 0, time.UTC)}, items)
		require.Equal(t, 1000, len(chosen)+left)
		require.Equal(t, at("/p/0"), chosen[0].URL)
		for _, item := range chosen {
			met[item.URL] = true
		}
	}
	require.Greater(t, len(met), 50)
}
