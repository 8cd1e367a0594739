package console

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

func TestASearchPutsTheHostThatIsMeantFirst(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		for _, name := range []string{"skatepark.example", "www.seeland.example", "badseeland.example", "a.seeland.example", "xn--zrich-kva.example"} {
			_, origin := d.site(name)
			d.crawl(origin)
		}
		seeland := []string{"seeland.example", "a.seeland.example"}
		for search, want := range map[string]struct {
			hosts   []string
			unknown string
		}{
			"info@park.example":                  {[]string{}, "park.example"},
			"park.example":                       {[]string{"skatepark.example"}, "park.example"},
			"info@mail.seeland.example":          {seeland, "mail.seeland.example"},
			"(info@seeland.example)":             {seeland, ""},
			"mailto:info@seeland.example?body=x": {seeland, ""},
			"https://a.seeland.example/x,":       {[]string{"a.seeland.example", "seeland.example"}, ""},
			"seeland.example":                    {append(seeland, "badseeland.example"), ""},
			"ZÜRICH":                             {[]string{"zürich.example"}, ""},
			"zu\u0308r":                          {[]string{"zürich.example"}, ""},
			"info@zürich.example":                {[]string{"zürich.example"}, ""},
		} {
			page := d.get("/?q=" + url.QueryEscape(search))
			require.Equal(t, want.hosts, append([]string{}, texts(page.Find(".name a"))...), search)
			require.Equal(t, want.unknown, page.Find("#unknown b").Text(), search)
		}
	})
}

func TestPausesAreOnRecordAndMakeNoHostKnown(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		_, www := d.site("www.seeland.example")
		blocking, origin := d.site("zoo.example")
		blocking.Handle("*", testsite.Answer(http.StatusForbidden, "", "cf-mitigated: challenge"))
		d.crawl(www, origin)
		for _, host := range []string{"seeland.example", "seelnad.example"} {
			d.expect(http.StatusSeeOther, "/hosts/"+host+"/pause", url.Values{"by": {"support"}, "reason": {"is it the owner?"}})
		}
		require.Contains(t, d.preview("seelnad.example").Text(), "Check the spelling")
		link := func(text string) string { return d.get("/").Find(".notice a:contains('"+text+"')").AttrOr("href", "") }
		require.Equal(t, []string{"seeland.example", "seelnad.example"}, d.listed(link("2 paused hosts")))
		require.Equal(t, []string{"zoo.example"}, d.listed(link("1 blocked host")))

		for _, host := range []string{"seeland.example", "seelnad.example"} {
			d.expect(http.StatusSeeOther, "/hosts/"+host+"/resume", url.Values{"by": {"night shift"}})
			require.Regexp(t, `(?s)resumed by night shift.*paused is it the owner\? \(by support\)`, d.get("/hosts/"+host).Find("#decisions").Text())
		}
		require.Equal(t, []string{"seeland.example", "zoo.example"}, d.listed("/"))
		require.Equal(t, "0", d.get("/hosts/seeland.example").Find("#not-requested").Text())

		_, origin = d.site("seelnad.example")
		d.crawl(origin)
		require.Contains(t, d.listed("/"), "seelnad.example")
	})
}

func TestADaysFiguresEqualTheSitesLog(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		site, www := d.site("www.seeland.example")
		links := []string{"/gone"}
		for i := range 150 {
			links = append(links, fmt.Sprint("/private/", i))
		}
		site.Serve("/", testsite.Page("Home", links...))
		now, err := d.store.Now(t.Context())
		require.NoError(t, err)
		d.store.Advance(now.Truncate(24 * time.Hour).Add(36 * time.Hour).Sub(now)) // to noon, far from a day's end

		var logs [][]testsite.Request
		for i, pace := range []time.Duration{5 * time.Millisecond, 20 * time.Millisecond} {
			site.Serve("/robots.txt", fmt.Sprintf("# version %d\nUser-agent: *\nDisallow: /private/\n", i), "Content-Type: text/plain")
			spec, before := specOf(www), len(site.Log())
			spec.Pace = new(profile.Duration(pace))
			d.run(spec)
			logs = append(logs, site.Log()[before:])
			d.store.Advance(24 * time.Hour)
			require.NoError(t, d.store.Prune(t.Context()))
		}

		yesterday := d.get("/hosts/seeland.example?day=yesterday")
		require.Equal(t, yesterday.Text(), d.get("/hosts/www.seeland.example").Text())
		days := yesterday.Find(".days a")
		require.Len(t, days.Nodes, 2)
		for i, pace := range []string{"0.005 s", "0.02 s"} {
			page, statuses := d.get(days.Eq(1-i).AttrOr("href", "")), map[int]int{}
			for _, request := range logs[i] {
				statuses[request.Status]++
			}
			require.Equal(t, fmt.Sprint(len(logs[i]), " requests"), days.Eq(1-i).Find("b").Text())
			require.Equal(t, fmt.Sprint(len(logs[i])), page.Find("#requests").Text())
			require.Equal(t, fmt.Sprint(len(logs[i]), " requests from 12:00"), page.Find("#hours rect").Text())
			require.Equal(t, []string{fmt.Sprint("200 × ", statuses[200]), fmt.Sprint("404 × ", statuses[404])}, texts(page.Find(".answer")))
			require.Equal(t, "150", page.Find("#not-requested").Text())
			require.Equal(t, pace, page.Find("#pace").Text())
			require.Len(t, page.Find("#gaps circle").Nodes, len(logs[i])-1)
			require.Contains(t, page.Find("#robots").Text(), fmt.Sprint("version ", i))

			request := d.get(page.Find("td.time a").AttrOr("href", ""))
			require.Equal(t, []string{"5ms", "20ms"}[i], request.Find("#pace").Text())
			require.True(t, strings.HasPrefix(request.Find("#robots pre").Text(), fmt.Sprint("# version ", i)))

			refusals := page.Find(".refusal a").AttrOr("href", "")
			require.Len(t, d.get(refusals+"&page=3").Find("tbody tr").Nodes, pageSize)
			require.Empty(t, d.get(refusals+"&page=4").Find("tbody tr").Nodes)
			requests := strings.Split(refusals, "&")[0] + "&show=requests"
			require.Len(t, d.get(requests).Find("tbody tr").Nodes, len(logs[i]))
		}
		require.Equal(t, "0", d.get("/hosts/seeland.example?day=today").Find("#requests").Text())
	})
}

func TestEveryDayCanBeReached(t *testing.T) {
	d := newDesk(t, "sqlite", "")
	_, www := d.site("www.seeland.example")
	for range daysShown + 2 {
		d.crawl(www)
		d.store.Advance(48 * time.Hour)
	}
	earlier := d.get(d.get("/hosts/seeland.example").Find(".days [rel=next]").AttrOr("href", ""))
	require.NotEmpty(t, earlier.Find(".days a:first-child[aria-current]").Nodes)
	require.Empty(t, earlier.Find(".days [rel=next]").Nodes)
}

func TestARobotsTxtThatFailedIsNotCalledUnread(t *testing.T) {
	onBothStores(t, func(t *testing.T, d *desk) {
		site, www := d.site("www.seeland.example")
		site.Handle("/robots.txt", testsite.Answer(http.StatusInternalServerError, ""))
		d.crawl(www)
		require.Regexp(t, `could not be read at .* \(status 500`, d.get("/hosts/seeland.example").Find("#robots").Text())
	})
}

func TestANameInTwoLanguagesIsWords(t *testing.T) {
	for _, name := range []string{`["Seepark", "Parc du lac"]`, `{"de": "Seepark", "fr": "Parc du lac"}`,
		`[{"@language": "de", "@value": "Seepark"}, {"@value": "Parc du lac", "@language": "fr"}]`} {
		require.Equal(t, "Seepark / Parc du lac", wordsOf(gjson.Parse(name)))
	}
}
