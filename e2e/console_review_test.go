package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/demo"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

func TestConsoleTakesAProviderFromFirstReadingToRetraction(t *testing.T) {
	t.Parallel()
	b, tab, shop := newBot(t), newBrowserTab(t), testsite.New(t)
	sites, err := demo.Start()
	require.NoError(t, err)
	t.Cleanup(sites.Close)
	console := servedAt(b.worker("--console", ":0"), "serving the console")
	shop.Serve("/kettle", consolePlan("Kettle", "79.00", "CHF")+
		`<title>Kettle</title><div class=product><h1>Kettle</h1><p class=price><del>CHF 79.00</del> CHF 67.15</p><button>Add to cart</button></div>`)
	crawl := func(day int) {
		sites.SetDay(day)
		b.run(crawlArgs("--depth", "0", sites.Local("http://seefunk.example/abos"), shop.URL("/kettle"))...)
	}
	crawl(1)
	tab.open(console + "/offers?status=held")
	require.Contains(t, tab.text("tbody"), "CHF 67.15 or CHF 79.00")
	tab.follow(".notice a")
	require.Contains(t, tab.text("tbody"), "for 12 months, then 44.90, minimum term 24 months, Aktivierungsgebühr 49.00, incl. VAT")
	tab.look("first-readings")
	tab.fill("by", "support")
	tab.follow("#approve-all")
	require.Equal(t, 3, tab.count("tbody .verified"))

	crawl(3)
	tab.open(console + "/offers?q=kettle")
	tab.follow("tbody a")
	require.Equal(t, 2, tab.count("form.review"))
	tab.look("dispute")
	tab.follow("#approve")
	tab.follow("#next")
	require.Regexp(t, `Introductory for\s+12 months\s+1 month`, tab.text(".changes"))
	tab.look("changes")
	tab.click(".review summary")
	tab.fill("price", "249")
	tab.follow("#approve")
	require.Contains(t, tab.text("[role=alert]"), "249.00 is more than 20% from 24.90")
	tab.look("typo")
	tab.click("[name=confirm]")
	tab.follow("#approve")
	require.Contains(t, tab.text("[role=status]"), "No other offer is held")

	tab.click("#amend summary")
	tab.fill("price", "24.90")
	tab.fill("note", "mistyped")
	tab.follow("#correct")
	require.ElementsMatch(t, []string{"67.15", "15.90", "24.90", "59.00"}, b.run("offers").column("price"))
	tab.click("#amend summary")
	tab.fill("note", "no longer on sale")
	tab.look("amend")
	tab.follow("#retract")
	require.Contains(t, tab.text("#history tbody tr"), "no longer on sale")
	require.ElementsMatch(t, []string{"67.15", "15.90", "59.00"}, b.run("offers").column("price"))
}
