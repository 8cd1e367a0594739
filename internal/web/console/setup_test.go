package console

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/crawl"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/pgtest"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/testsite"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

func TestMain(m *testing.M) {
	status := m.Run()
	pgtest.CloseShared()
	os.Exit(status)
}

// desk is a console on a real store.
type desk struct {
	tb      testing.TB
	store   *store.Store
	handler http.Handler
	// source is the store's file or URL.
	source string
	// names are the only ones that resolve.
	names testsite.Names
}

// drivers are the database/sql names of the two stores.
var drivers = []string{"sqlite", "pgx"}

func newDesk(tb testing.TB, driver, token string) *desk {
	d := &desk{tb: tb, names: testsite.Names{}}
	var err error
	if driver == "sqlite" {
		d.source = filepath.Join(tb.TempDir(), "galateo.db")
		d.store, err = store.OpenSQLite(tb.Context(), d.source)
	} else {
		d.source = pgtest.Database(tb)
		d.store, err = store.OpenPostgres(tb.Context(), d.source, true)
	}
	require.NoError(tb, err)
	tb.Cleanup(d.store.Close)
	d.handler = Handler(Options{Store: d.store, Token: token, Logger: slog.New(slog.DiscardHandler),
		TemporalUI: func() string { return "https://temporal.example/" }, Namespace: "bots"})
	return d
}

func onBothStores(t *testing.T, test func(*testing.T, *desk)) {
	t.Parallel()
	for _, driver := range drivers {
		t.Run(driver, func(t *testing.T) {
			t.Parallel()
			test(t, newDesk(t, driver, ""))
		})
	}
}

// site starts a site under some names, and returns the first one's origin.
func (d *desk) site(names ...string) (*testsite.Site, string) {
	site := testsite.New(d.tb)
	for _, name := range names {
		d.names[name] = site
	}
	return site, d.names.URL(names[0], "")
}

func specOf(seeds ...string) frontier.Spec {
	spec := frontier.Spec{AllowPrivate: true, Pace: new(profile.Duration)}
	for _, seed := range seeds {
		spec.Seeds = append(spec.Seeds, weburl.MustParse(seed))
	}
	return spec
}

func (d *desk) crawl(seeds ...string) { d.run(specOf(seeds...)) }

func (d *desk) run(spec frontier.Spec) {
	ctx := d.tb.Context()
	p, err := d.store.Settings.Profile(ctx)
	require.NoError(d.tb, err)
	begun, _, err := d.store.Crawls.Begin(ctx, store.NewCrawl{Plan: spec.Plan(p)})
	require.NoError(d.tb, err)
	g := gate.New(d.store, "")
	g.Resolver = d.names.Resolver()
	require.NoError(d.tb, crawl.New(d.store, g).Drive(ctx, begun.ID))
	_, err = d.store.Crawls.Conclude(ctx, begun.ID)
	require.NoError(d.tb, err)
}

// send posts the form, or gets the path if there is none. Headers are written "Name: value".
func (d *desk) send(path string, form url.Values, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, "http://127.0.0.1:8081"+path, strings.NewReader(form.Encode()))
	if form != nil {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	for _, header := range headers {
		if name, value, _ := strings.Cut(header, ": "); name == "Host" {
			request.Host = value
		} else {
			request.Header.Set(name, value)
		}
	}
	response := httptest.NewRecorder()
	d.handler.ServeHTTP(response, request)
	return response
}

func (d *desk) expect(status int, path string, form url.Values, headers ...string) *goquery.Document {
	d.tb.Helper()
	response := d.send(path, form, headers...)
	require.Equal(d.tb, status, response.Code, "%s: %s", path, response.Body)
	page, err := goquery.NewDocumentFromReader(response.Body)
	require.NoError(d.tb, err)
	return page
}

func (d *desk) get(path string) *goquery.Document {
	d.tb.Helper()
	return d.expect(http.StatusOK, path, nil)
}

func texts(s *goquery.Selection) []string {
	return s.Map(func(_ int, s *goquery.Selection) string { return strings.TrimSpace(s.Text()) })
}

// filledIn returns a page's hidden fields, and more as names and values in turn.
func filledIn(page interface {
	Find(string) *goquery.Selection
}, more ...string) url.Values {
	form := url.Values{}
	for _, input := range page.Find("input[type=hidden]").EachIter() {
		form.Set(input.AttrOr("name", ""), input.AttrOr("value", ""))
	}
	for i := 0; i < len(more); i += 2 {
		form.Set(more[i], more[i+1])
	}
	return form
}
