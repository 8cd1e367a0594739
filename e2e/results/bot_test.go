// Package results_test crawls local sites day by day, on both stores and without
// Temporal, and checks the records, offers and changes that come of it.
package results_test

import (
	"cmp"
	"database/sql"
	"fmt"
	"hash/crc32"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/crawl"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/gate"
	"github.com/galateo-crawler/galateo/internal/pgtest"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

const day = 24 * time.Hour

func TestMain(m *testing.M) {
	status := m.Run()
	pgtest.CloseShared()
	os.Exit(status)
}

// bot is a store and a crawler, with one site to begin with.
type bot struct {
	testing.TB
	store   *store.Store
	sql     *sql.DB
	crawler *crawl.Crawler
	profile profile.Profile
	site    site
	cursor  int64
	last    store.Crawl
}

func onBothStores(t *testing.T, test func(*bot)) {
	t.Parallel()
	for _, driver := range []string{"sqlite", "pgx"} {
		t.Run(driver, func(t *testing.T) {
			t.Parallel()
			test(newBot(t, driver))
		})
	}
	t.Run("pgx, each write twice", func(t *testing.T) {
		t.Parallel()
		b := newBot(t, "pgx")
		_, err := b.sql.Exec(failEveryGroup)
		require.NoError(t, err)
		test(b)
	})
}

// failEveryGroup fails each shared transaction, known by its lock timeout, at its
// commit. Its writes then run again alone, and must come to the same result.
const failEveryGroup = `
CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE EXCEPTION ''once more''; END';
CREATE CONSTRAINT TRIGGER fail AFTER UPDATE ON hosts INITIALLY DEFERRED
	FOR EACH ROW WHEN (current_setting('lock_timeout') <> '0') EXECUTE FUNCTION fail()`

func newBot(t testing.TB, driver string) *bot {
	b, address := &bot{TB: t, site: site{testsite.New(t)}}, filepath.Join(t.TempDir(), "store.db")
	var err error
	if driver == "pgx" {
		address = pgtest.Database(t)
		b.store, err = store.OpenPostgres(t.Context(), address, true)
	} else {
		b.store, err = store.OpenSQLite(t.Context(), address)
	}
	require.NoError(t, err)
	t.Cleanup(b.store.Close)
	b.sql, err = sql.Open(driver, address)
	require.NoError(t, err)
	t.Cleanup(func() { b.sql.Close() })
	b.crawler = crawl.New(b.store, gate.New(b.store, ""))
	b.use(seeded)
	return b
}

// seeded is a site entry that starts at the home page.
const seeded = "[[site]]\nname = 'site'\nseeds = ['SITE/']\n"

// use applies a profile without pauses, in which SITE is the site's origin.
func (b *bot) use(text string) {
	b.Helper()
	var err error
	b.profile, err = profile.Parse([]byte("[conduct]\npace = '0s'\n" + strings.ReplaceAll(text, "SITE", b.site.Origin)))
	require.NoError(b, err)
	require.NoError(b, b.store.Settings.ApplyProfile(b.Context(), b.profile, false))
}

// crawl crawls the profile's sites a day later. It returns the site's requests,
// but for the rule files and a missing /sitemap.xml, with the status of each that is not 200.
func (b *bot) crawl() (requests []string) {
	b.Helper()
	requests = b.crawlUnmerged()
	require.NoError(b, b.store.Entities.Refresh(b.Context()))
	return requests
}

// crawlUnmerged leaves the entities as they were.
func (b *bot) crawlUnmerged() (requests []string) {
	b.Helper()
	b.store.Advance(day)
	order, before := frontier.Spec{AllowPrivate: true}, len(b.site.Log())
	for _, entry := range b.profile.Sites {
		order.Seeds = append(order.Seeds, entry.URLs()...)
	}
	begun, _, err := b.store.Crawls.Begin(b.Context(), store.NewCrawl{Plan: order.Plan(&b.profile)})
	require.NoError(b, err)
	require.NoError(b, b.crawler.Drive(b.Context(), begun.ID))
	b.last, err = b.store.Crawls.Conclude(b.Context(), begun.ID)
	require.NoError(b, err)
	require.Equal(b, store.Done, b.last.State)
	for _, r := range b.site.Log()[before:] {
		if r.Path != "/robots.txt" && r.Path != "/.well-known/tdmrep.json" && (r.Path != "/sitemap.xml" || r.Status != http.StatusNotFound) {
			requests = append(requests, strings.TrimSuffix(fmt.Sprint(r.Path, " ", r.Status), " 200"))
		}
	}
	return requests
}

// waitOutHiding lets the time pass after which withdrawn data is erased.
func (b *bot) waitOutHiding() {
	b.store.Advance(facts.HiddenFor + time.Hour)
	require.NoError(b, b.store.Prune(b.Context()))
}

func (b *bot) now() time.Time {
	now, err := b.store.Now(b.Context())
	require.NoError(b, err)
	return now
}

func gather[T any](b *bot, stream func(func(T) error) error) (all []T) {
	b.Helper()
	require.NoError(b, stream(func(item T) error {
		all = append(all, item)
		return nil
	}))
	return all
}

func (b *bot) records(distinct bool) []store.Record {
	return gather(b, func(yield func(store.Record) error) error {
		return b.store.Records.List(b.Context(), store.Filter{}, distinct, yield)
	})
}

func nameOf(data []byte) string { return gjson.GetBytes(data, "name").String() }

// ids returns the records' IDs by name.
func (b *bot) ids() map[string]string {
	ids := map[string]string{}
	for _, r := range b.records(false) {
		ids[nameOf(r.Data)] = r.ID
	}
	return ids
}

func (b *bot) hasRecords(names ...string) {
	b.Helper()
	var got []string
	for _, r := range b.records(false) {
		got = append(got, nameOf(r.Data))
	}
	require.ElementsMatch(b, names, got)
}

func (b *bot) offers() []facts.View {
	all := store.OfferFilter{Verified: true, Held: true, Stale: true, Rejected: true}
	return gather(b, func(yield func(facts.View) error) error { return b.store.Offers.List(b.Context(), all, yield) })
}

// hasOffers compares all offers, each as "name price status reason".
func (b *bot) hasOffers(want ...string) {
	b.Helper()
	var got []string
	for _, o := range b.offers() {
		line := words(o.Name, o.Price, string(o.Status), string(o.Reason))
		if o.UnderReview {
			line += " under review"
		}
		got = append(got, line)
	}
	require.ElementsMatch(b, want, got)
}

func words(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// review decides on the first offer of that name.
func (b *bot) review(name string, review facts.Review) error {
	for _, o := range b.offers() {
		if o.Name == name && review.Offer == "" {
			review.Offer = o.ID
		}
		if o.ID == review.Offer {
			review.Reading = cmp.Or(review.Reading, o.Reading)
		}
	}
	review.By = "staff"
	_, err := app.Review(b.Context(), b.store, review)
	return err
}

func (b *bot) approve(name string) { require.NoError(b, b.review(name, facts.Review{Approve: true})) }
func (b *bot) reject(name string)  { require.NoError(b, b.review(name, facts.Review{})) }

func (b *bot) feed(after int64) []store.Change {
	return gather(b, func(yield func(store.Change) error) error {
		return b.store.Feed.After(b.Context(), after, store.Filter{}, yield)
	})
}

// news returns the feed since the last call, each entry as "kind subject name reason".
func (b *bot) news() (lines []string) {
	for _, c := range b.feed(b.cursor) {
		name := nameOf(c.New)
		if c.New == nil {
			name = nameOf(c.Old)
		}
		b.cursor, lines = c.Cursor, append(lines, words(string(c.Kind), c.Subject, name, string(c.Reason)))
	}
	return lines
}

func (b *bot) attention() app.Attention {
	a, err := app.NeedsAttention(b.Context(), b.store, "", "")
	require.NoError(b, err)
	return a
}

// query returns each row's cells, joined by spaces.
func (b *bot) query(query string) (lines []string) {
	b.Helper()
	rows, err := b.sql.Query(query)
	require.NoError(b, err)
	defer rows.Close()
	columns, err := rows.Columns()
	require.NoError(b, err)
	for rows.Next() {
		cells, texts := make([]any, len(columns)), make([]string, len(columns))
		for i := range cells {
			cells[i] = new(sql.NullString)
		}
		require.NoError(b, rows.Scan(cells...))
		for i, cell := range cells {
			texts[i] = cell.(*sql.NullString).String
		}
		lines = append(lines, strings.Join(texts, " "))
	}
	require.NoError(b, rows.Err())
	return lines
}

func (b *bot) tables() []string {
	if b.store.IsLocal() {
		return b.query(`SELECT name FROM sqlite_master WHERE type = 'table'`)
	}
	return b.query(`SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`)
}

// dump returns every cell of every table.
func (b *bot) dump() string {
	var rows []string
	for _, table := range b.tables() {
		rows = append(rows, b.query(`SELECT * FROM `+table)...)
	}
	return strings.Join(rows, "\n")
}

type site struct{ *testsite.Site }

// put serves a body, in which SITE is the origin, with an ETag that follows it.
func (s site) put(path, body string, headers ...string) {
	body = strings.ReplaceAll(body, "SITE", s.Origin)
	s.Serve(path, body, append(headers, fmt.Sprintf(`ETag: "%x"`, crc32.ChecksumIEEE([]byte(body))))...)
}

func (s site) answer(path string, status int, headers ...string) {
	s.Handle(path, testsite.Answer(status, "", headers...))
}

func (s site) remove(path string) { s.answer(path, http.StatusNotFound) }

func markup(items ...string) string {
	return `<script type="application/ld+json">` + graph(items...) + `</script>`
}

func graph(items ...string) string {
	return `{"@context":"https://schema.org","@graph":[` + strings.Join(items, ",") + `]}`
}

func ride(name string) string { return `{"@type":"TouristAttraction","name":"` + name + `"}` }

// product has one offer with those members.
func product(name, members string) string {
	return `{"@type":"Product","name":"` + name + `","offers":{"@type":"Offer",` + members + `}}`
}

func plan(name, price string) string {
	return product(name, `"price":"`+price+`","priceCurrency":"CHF"`)
}

func links(paths ...string) (html string) {
	for _, path := range paths {
		html += `<a href="` + path + `">link</a>`
	}
	return html
}
