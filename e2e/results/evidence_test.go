package results_test

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/evidence"
	"github.com/galateo-crawler/galateo/internal/npmtest"
	"github.com/galateo-crawler/galateo/internal/store"
)

const keepPages = "[evidence]\npages = true\n"

func sha(body string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(body))) }

func (b *bot) versions(id string) []evidence.Version {
	b.Helper()
	versions, err := b.store.Evidence.Versions(b.Context(), id)
	require.NoError(b, err)
	return versions
}

// keeps compares the numbers of kept pages and of their bodies.
func (b *bot) keeps(want string) {
	b.Helper()
	require.Equal(b, []string{want}, b.query(`SELECT (SELECT count(*) FROM kept_pages), (SELECT count(*) FROM kept_bodies)`))
}

func TestEachVersionOfAnOfferKeepsItsProof(t *testing.T) {
	onBothStores(t, func(b *bot) {
		first, second := markup(plan("S", "10.–"))+"<p>Grüezi, Heidi", markup(plan("S", "25.50"))
		b.site.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(w)
			fmt.Fprint(zipped, first)
			zipped.Close()
		})
		b.crawl()
		b.crawl()
		between := b.now()
		b.site.put("/", second)
		b.crawl()
		b.approve("S")

		id := b.offers()[0].ID
		versions := b.versions(id)
		var got []string
		for _, v := range versions {
			got = append(got, fmt.Sprintln(v.URL, v.Status, v.SHA256, v.Excerpt, v.PageKept))
		}
		require.Equal(b, []string{fmt.Sprintln(b.site.URL("/"), 200, sha(first), "10.–", false), fmt.Sprintln(b.site.URL("/"), 200, sha(second), "25.50", false)}, got)
		require.Equal(b, versions[:1], evidence.At(versions, between))
		require.Equal(b, versions[1:], evidence.At(versions, b.now()))
		require.Empty(b, evidence.At(versions, between.Add(-2*day)))
		require.NotContains(b, b.dump(), "Heidi")
		b.keeps("0 0")

		b.query(`UPDATE prices SET fetched_at = 0, http_status = 0, sha256 = ''`) // as the last release left them
		for i, v := range b.versions(id) {
			versions[i].Status, versions[i].SHA256 = 0, ""
			require.Equal(b, versions[i], v)
		}
	})
}

func TestKeptPagesGoWithTheirData(t *testing.T) {
	for name, end := range map[string]func(*bot){
		"reserved":   func(b *bot) { b.site.put("/", markup(plan("S", "11")), "tdm-reservation: 1"); b.crawl() },
		"disallowed": func(b *bot) { b.site.put("/robots.txt", "User-agent: *\nDisallow: /"); b.crawl() },
		"gone":       func(b *bot) { b.site.remove("/"); b.crawl(); b.keeps("3 2"); b.waitOutHiding() },
		"forgotten": func(b *bot) {
			err := app.Forget(b.Context(), b.store, b.site.Host, "staff", "asked")
			require.NoError(b, err)
		},
		"retention":    func(b *bot) { b.store.Advance(91 * day); require.NoError(b, b.store.Prune(b.Context())) },
		"switched off": func(b *bot) { b.use(seeded); require.NoError(b, b.store.Prune(b.Context())) },
	} {
		t.Run(name, func(t *testing.T) {
			onBothStores(t, func(b *bot) {
				b.use(keepPages + seeded)
				for _, page := range []string{markup(plan("S", "10")), markup(plan("S", "11")), markup(plan("S", "11")) + "<p>news", markup(plan("S", "10"))} {
					b.site.put("/", page)
					b.crawl()
				}
				require.NoError(b, b.store.Prune(b.Context()))
				b.keeps("3 2")
				end(b)
				b.keeps("0 0")
			})
		})
	}
}

func TestAnotherLibraryReadsTheWARC(t *testing.T) {
	t.Parallel()
	b := newBot(t, "sqlite")
	b.use(keepPages + seeded)
	pages := []string{markup(plan("S", "10")) + "Grüezi\r\n\r\nWARC/1.1\r\n", markup(plan("S", "11"))}
	for _, page := range pages {
		b.site.put("/", page, "Set-Cookie: session=1")
		b.crawl()
	}
	id := b.offers()[0].ID
	versions := b.versions(id)
	type record struct {
		Type, URL, Digest, Cookie, Body string
		Date                            time.Time
		Status                          int
	}
	for _, compressed := range []bool{false, true} {
		var archive bytes.Buffer
		_, err := app.ExportWARC(t.Context(), b.store, id, versions, &archive, compressed)
		require.NoError(t, err)
		var got, want []record
		for i, page := range pages {
			want = append(want, record{"response", b.site.URL("/"), "sha256:" + sha(page), "", page, versions[i].FetchedAt, 200})
		}
		npmtest.Run(t, "testdata/readers/warc.mjs", archive.Bytes(), &got)
		require.Equal(t, want, got)
	}
	rendered, err := b.store.Evidence.Page(t.Context(), id, versions[1])
	require.NoError(t, err)
	rendered.Rendered = true
	var archive bytes.Buffer
	var got []record
	require.NoError(t, evidence.WriteWARC(&archive, rendered))
	npmtest.Run(t, "testdata/readers/warc.mjs", archive.Bytes(), &got)
	require.Equal(t, []record{{"resource", b.site.URL("/"), "sha256:" + sha(pages[1]), "", pages[1], versions[1].FetchedAt, 0}}, got)
}

func TestReextractAppliesAMendedRuleAndConfirmsNoDate(t *testing.T) {
	onBothStores(t, func(b *bot) {
		const rule = "[[site.rule]]\nname = 'plans'\npages = ['/abos']\neach = '.old'\n[site.rule.fields]\nname = 'i'\nprice = 'b'\n"
		page := `<div class="new"><i>S</i> <b>CHF 10.50</b></div>`
		b.site.put("/", links("/abos"))
		b.site.put("/abos", `<div class="new"><i>S</i> <b>CHF 9</b></div>`)
		b.use(keepPages + seeded + rule)
		b.crawl()
		b.site.put("/abos", page)
		b.crawl()
		b.hasOffers()
		read, requests, dates := b.now(), len(b.site.Log()), b.query(`SELECT key, fetched_at, checked_at FROM pages ORDER BY key`)

		b.store.Advance(2 * day)
		b.use(keepPages + seeded + strings.Replace(rule, ".old", ".new", 1))
		for _, held := range []int{1, 0} {
			done, err := app.Reextract(b.Context(), b.store, b.site.Host)
			require.NoError(b, err)
			require.Equal(b, []int{2, held, 0}, []int{done.Pages, done.Held, len(done.Skipped)})
		}
		b.hasOffers("S 10.50 held new_rule")
		b.approve("S")
		o := b.offers()[0]
		require.False(b, o.ConfirmedAt.After(read))
		require.Equal(b, dates, b.query(`SELECT key, fetched_at, checked_at FROM pages ORDER BY key`))
		require.Len(b, b.site.Log(), requests)
		likeness := b.query(`SELECT key, data_digest, subject FROM pages ORDER BY key`)
		require.Empty(b, b.attention().BrokenPages)

		b.site.put("/abos", page+"<p>news")
		b.crawl()
		require.Equal(b, likeness, b.query(`SELECT key, data_digest, subject FROM pages ORDER BY key`), "as a crawl would have left it")
		versions := b.versions(o.ID)
		require.Len(b, versions, 1)
		require.Equal(b, sha(page), versions[0].SHA256)
		require.True(b, versions[0].PageKept && !versions[0].FetchedAt.After(read))
		_, err := b.store.Evidence.Versions(b.Context(), "none")
		require.ErrorIs(b, err, store.ErrNotFound)
	})
}
