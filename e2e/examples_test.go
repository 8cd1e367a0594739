package e2e

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/demo"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

// fieldsOf returns some fields of each row, joined by spaces, without the empty ones.
func fieldsOf(p *process, paths ...string) (lines []string) {
	for _, row := range p.rows() {
		var cells []string
		for _, path := range paths {
			cells = append(cells, strings.Fields(row.Get(path).String())...)
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return lines
}

// workedExample is a bot that has nothing but one of the demo's profiles.
type workedExample struct {
	*bot
	sites  *demo.Sites
	cursor string
}

func startExample(t *testing.T, b *bot, name demo.Example) *workedExample {
	sites, err := demo.Start()
	require.NoError(t, err)
	t.Cleanup(sites.Close)
	b.run("profile", "apply", b.file("bot.toml", sites.ProfileText(name)))
	return &workedExample{b, sites, "0"}
}

// crawl crawls the sites as they are on that day, and returns the new changes.
func (e *workedExample) crawl(day int) []string {
	e.sites.SetDay(day)
	e.run("crawl", "--allow-private")
	changes := e.run("changes", "--after", e.cursor)
	for _, cursor := range changes.column("cursor") {
		e.cursor = cursor
	}
	return fieldsOf(changes, "change", "subject", "new.name", "old.price", "new.price", "reason")
}

func (e *workedExample) hasOffers(flag string, want ...string) *process {
	e.tb.Helper()
	offers := e.run(strings.Fields("offers " + flag)...)
	require.ElementsMatch(e.tb, want, fieldsOf(offers, "name", "price", "currency", "period", "reason", "under_review"))
	return offers
}

func TestParkTrackerExample(t *testing.T) {
	onBothStores(t, func(t *testing.T, b *bot) {
		e := startExample(t, b, demo.Parks)
		e.crawl(1)
		records := b.run("records")
		require.ElementsMatch(t, []string{
			"Seeland Park json-ld", "Parc du Seeland json-ld", "Riesenrad microdata", "Seeschlange microdata", "Wildbach microdata",
			"Adlerflug json Data: Gipfelland", "Gletscherbob json Data: Gipfelland", "Murmeli-Express json Data: Gipfelland",
		}, fieldsOf(records, "data.name", "source.syntax", "source.credit"))
		require.NotContains(t, records.stdout.String(), "A visitor")
		e.hasOffers("", "Day ticket 42.00 CHF")
		require.Equal(t, []string{"Seeland Park Parc du Seeland Ins"},
			fieldsOf(b.run("entities", "--type", "AmusementPark"), "data.name", "names.fr", "data.address.addressLocality"))
		require.Contains(t, b.run("entities", "--format", "csv").stdout.String(), `Seeland Park,"Uferweg 1, 3232 Ins, CH",Uferweg 1,3232,Ins,CH,47.05,7.2,`)
		require.Contains(t, fieldsOf(b.run("entities"), "data.name", "data.containedInPlace.name"), "Riesenrad Seeland Park")
		week := fieldsOf(b.run("hours", "--date", "2027-07-05", "--days", "7"), "name", "date", "open", "opens", "closes", "time_zone")
		require.Len(t, week, 4*7)
		require.Subset(t, week, []string{
			"Seeland Park 2027-07-05 false Europe/Zurich", "Seeland Park 2027-07-06 true 10:00 18:00 Europe/Zurich",
			"Murmeli-Express 2027-07-10 true 10:00 16:00 Europe/Zurich",
		})

		require.ElementsMatch(t, []string{
			"changed record Seeland Park", "changed record Parc du Seeland", "changed offer Day ticket 42.00 45.00", "added record Aareschlucht-Floss",
		}, e.crawl(2))
		require.Subset(t, b.run("records").column("id"), records.column("id"))
		b.run("status", "--check")

		require.ElementsMatch(t, []string{"changed record Seeland Park", "withdrawn record gone", "withdrawn record tdm_reserved"}, e.crawl(3))
		e.hasOffers("", "Day ticket 45.00 CHF true")
		held := e.hasOffers("--held", "Day ticket 450.00 CHF price_jump")
		require.Contains(t, fieldsOf(b.exits(1, "status", "--check"), "kind", "state"), "problem held")
		b.run("offers", "reject", held.column("id")[0], "--by", "staff")
		b.run("status", "--check")
		for _, command := range []string{"records", "changes", "entities"} {
			require.NotRegexp(t, "Seeschlange|Riesenrad", b.run(command).stdout.String())
		}
	})
}

func TestPriceComparisonExample(t *testing.T) {
	onBothStores(t, func(t *testing.T, b *bot) {
		e := startExample(t, b, demo.Prices)
		e.crawl(1)
		e.hasOffers("", "Mobile M 19.95 CHF P1M", "Glasfaser 1G 49.00 CHF P1M", "TV Basis 15.00 CHF P1M", "Tal Mini 9.90 CHF P1M", "Tal Maxi 34.90 CHF P1M")
		e.run("offers", "approve", "--host", e.sites.TextHost(), "--by", "staff")
		require.Equal(t, []string{"See S 357.60 P0M", "See M 886.60 P24M", "See L 1465.00 P12M"},
			fieldsOf(b.run("offers", "--host", e.sites.TextHost(), "--cost-over", "24"), "name", "total_cost", "minimum_term"))
		held := e.hasOffers("--held", "Berg Start 12.00 CHF P1M new_rule", "Berg Plus 29.90 CHF P1M new_rule")
		require.ElementsMatch(t, []string{"Bergnetz P12M 5 GB", "Bergnetz P24M unlimitiert"}, fieldsOf(held, "provider", "minimum_term", "terms.data"))
		b.exits(1, "status", "--check")
		b.run(append([]string{"offers", "approve", "--by", "staff"}, held.column("id")...)...)
		b.run("status", "--check")

		require.ElementsMatch(t, []string{
			"added offer See S 14.90", "added offer See M 24.90", "added offer See L 59.00", "changed offer See S 14.90 15.90",
			"added offer Berg Start 12.00", "added offer Berg Plus 29.90",
			"changed record Mobile M", "changed offer Mobile M 19.95 21.95", "changed record Tal Maxi",
		}, e.crawl(2))
		held = e.hasOffers("--held", "Tal Maxi 3.49 CHF P1M price_jump")
		b.run("offers", "reject", held.column("id")[0], "--by", "staff")

		require.ElementsMatch(t, []string{
			"withdrawn record gone", "withdrawn offer gone", "withdrawn record tdm_reserved", "withdrawn offer tdm_reserved",
		}, e.crawl(3))
		e.hasOffers("", "Mobile M 21.95 CHF P1M", "Berg Start 12.00 CHF P1M", "Berg Plus 29.90 CHF P1M", "Tal Mini 9.90 CHF P1M", "Tal Maxi 34.90 CHF P1M true",
			"See S 15.90 CHF P1M", "See M 24.90 CHF P1M true", "See L 59.00 CHF P1M")
		require.Equal(t, []string{"See M price_jump intro_duration P12M P1M"},
			fieldsOf(b.run("offers", "--held"), "name", "reason", "changes.0.field", "changes.0.old", "changes.0.new"))
		require.Equal(t, []string{"34.90 verified automatic checks", "3.49 held", "3.49 rejected staff"},
			fieldsOf(b.run("offers", "history", held.column("id")[0]), "price", "status", "by"))
		for _, command := range []string{"records", "changes"} {
			require.NotRegexp(t, "Glasfaser|TV Basis|fictional", b.run(command).stdout.String())
		}
		table, err := csv.NewReader(strings.NewReader(b.run("offers", "--format", "csv", "--cost-over", "24").stdout.String())).ReadAll()
		require.NoError(t, err)
		require.Len(t, table, 1+8)
		row := table[slices.IndexFunc(table, func(row []string) bool { return row[2] == "See L" })]
		for column, want := range map[string]string{"total_cost": "1465.00", "fees_total": "49.00", "fees.Aktivierungsgebühr": "49.00", "terms.daten": "unlimitiert"} {
			require.Contains(t, table[0], column)
			require.Equal(t, want, row[slices.Index(table[0], column)], column)
		}

		b.run("offers", "correct", row[0], "--price", "49", "--set", "fees.Aktivierungsgebühr=", "--by", "staff", "--reason", "see the small print")
		b.run("offers", "retract", row[0], "--by", "staff", "--reason", "not on sale")
		require.Equal(t, []string{"changed offer See L 59.00 49.00", "withdrawn offer 49.00 retracted"}, e.crawl(3))
		b.run("offers", "approve", row[0], "--by", "staff")
		require.Equal(t, []string{"added offer See L 49.00"}, e.crawl(3))
	})
}

func TestAPricePageNeedsOneCrawlAndOneApproval(t *testing.T) {
	t.Parallel()
	b := newBot(t)
	sites, err := demo.Start()
	require.NoError(t, err)
	t.Cleanup(sites.Close)
	said := b.run(crawlArgs(sites.Local("http://seefunk.example/abos"))...).stderr.String()
	require.Contains(t, said, "See S: CHF 14.90 / month, no minimum term, incl. VAT")
	require.Contains(t, said, "`starter offers approve --host "+sites.TextHost()+"`")
	require.Contains(t, b.run("offers").stderr.String(), "starter offers --held")
	b.run("offers", "approve", "--host", sites.TextHost(), "--by", "staff")
	require.Regexp(t, `See M +24.90 +CHF +P1M +for 12 months, then 44.90.* 886.60 +verified`,
		b.run("offers", "--cost-over", "24", "--format", "table").stdout.String())
	b.run("status", "--check")
}

func TestDemoShowsThreeDaysAndTouchesNoStore(t *testing.T) {
	t.Parallel()
	b := newBot(t)
	shown := b.run("demo", "--days", "3")
	require.Subset(t, shown.column("data.name"), []string{"Seeland Park", "Adlerflug", "Mobile M", "Berg Start", "Tal Mini"})
	require.Subset(t, fieldsOf(shown, "change", "subject", "new.price", "reason"),
		[]string{"changed offer 21.95", "changed offer 15.90", "changed offer 45.00", "withdrawn offer gone", "withdrawn offer tdm_reserved"})
	require.Empty(t, b.run("records").rows())
}

func TestStatusCheckNamesBrokenRulesAndStaleOffers(t *testing.T) {
	onBothStores(t, func(t *testing.T, b *bot) {
		site := testsite.New(t)
		const page = `<div class=plan><h2>S</h2><b>CHF 10</b></div>`
		site.Serve("/", `<script type="application/ld+json">{"@type":"Offer","name":"Old","price":5,"priceCurrency":"CHF","validThrough":"2020-01-01"}</script>`)
		profile := b.file("bot.toml", "[[site]]\nname = 'site'\ndepth = 0\nseeds = ['"+site.URL("/")+"']\n"+
			"[[site.rule]]\nname = 'plans'\neach = '.plan'\nfields = { name = 'h2', price = 'b' }\n")
		b.run(crawlArgs("--profile", profile)...)
		require.Empty(t, b.run("offers").rows())
		require.Subset(t, fieldsOf(b.exits(1, "status", "--check"), "kind", "state"), []string{"problem broken", "problem stale"})

		tried := b.run("extract", b.file("page.html", page), "--url", site.URL("/"), "--profile", profile, "--offers")
		require.Equal(t, []string{"S 10.00 held new_rule"}, fieldsOf(tried, "name", "price", "status", "reason"))
	})
}
