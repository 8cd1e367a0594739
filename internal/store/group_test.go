package store_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/ledger"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/pgtest"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// crowd is how many write at once, which is enough to make groups form.
const crowd = 60

func TestMain(m *testing.M) {
	status := m.Run()
	pgtest.CloseShared()
	os.Exit(status)
}

func openSQLite(t *testing.T) *store.Store {
	s, err := store.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "store.db"))
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return s
}

// openPostgres also returns a connection of the test's own.
func openPostgres(t *testing.T) (*store.Store, *pgx.Conn) {
	url := pgtest.Database(t)
	s, err := store.OpenPostgres(t.Context(), url, true)
	require.NoError(t, err)
	t.Cleanup(s.Close)
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close(context.Background()) })
	return s, conn
}

// writers is a crawl of a crowd of hosts.
type writers struct {
	*testing.T
	store *store.Store
	crawl string
}

func newWriters(t *testing.T, s *store.Store) writers {
	planned := store.NewCrawl{Plan: frontier.Plan{Key: "key"}}
	for i := range crowd {
		planned.Hosts = append(planned.Hosts, frontier.HostPlan{Host: home(i).Host(), Seeds: []weburl.URL{home(i)}})
	}
	crawl, _, err := s.Crawls.Begin(t.Context(), planned)
	require.NoError(t, err)
	return writers{t, s, crawl.ID}
}

func onBothStores(t *testing.T, test func(writers)) {
	t.Run("sqlite", func(t *testing.T) { test(newWriters(t, openSQLite(t))) })
	t.Run("postgres", func(t *testing.T) {
		s, _ := openPostgres(t)
		test(newWriters(t, s))
	})
}

func home(host int) weburl.URL { return weburl.MustParse(fmt.Sprintf("https://h%d.example/", host)) }

func atOnce(do func(i int)) {
	var all sync.WaitGroup
	for i := range crowd {
		all.Go(func() { do(i) })
	}
	all.Wait()
}

func (w writers) admitted(ctx context.Context, host int) bool {
	lease, _, err := w.store.Hosts.Admit(ctx, politeness.Request{URL: home(host), Kind: frontier.HTMLPage, Crawl: w.crawl, Version: politeness.AnyVersion})
	assert.NoError(w, err)
	return lease != nil
}

// commit stores a commit as the host's crawl would.
func (w writers) commit(host int, c store.Commit) (store.Receipt, error) {
	work, err := w.store.Frontier.Work(w.Context(), home(host).Host())
	if err != nil {
		return store.Receipt{}, err
	}
	work.HostCrawl.Scope.Guest = c.HostCrawl.Scope.Guest
	c.Host, c.HostCrawl = work.Host, work.HostCrawl
	return w.store.Commit(w.Context(), c)
}

func (w writers) loggedHosts() (hosts []string) {
	require.NoError(w, w.store.Log.List(w.Context(), store.Filter{}, false, func(entry store.LogEntry) error {
		hosts = append(hosts, entry.Host)
		return nil
	}))
	return hosts
}

func TestOneOfManyAskersGetsAHostsLease(t *testing.T) {
	onBothStores(t, func(w writers) {
		var leases [3]atomic.Int32
		atOnce(func(i int) {
			if w.admitted(w.Context(), i%len(leases)) {
				leases[i%len(leases)].Add(1)
			}
		})
		for host := range leases {
			assert.EqualValues(w, 1, leases[host].Load())
		}
		assert.ElementsMatch(w, []string{"h0.example", "h1.example", "h2.example"}, w.loggedHosts())
	})
}

func TestAFailingWriteLeavesNothingAndSparesItsNeighbours(t *testing.T) {
	onBothStores(t, func(w writers) {
		var failures [crowd]error
		atOnce(func(i int) {
			statement, fails := map[int]string{0: `INSERT INTO hosts (host) VALUES (NULL)`, 10: ""}[i%20]
			if !fails {
				statement = `SELECT 1`
			}
			failures[i] = w.store.LogThen(w.Context(), store.Decision{Host: home(i).Host()}, statement)
		})
		var spared []string
		for i, err := range failures {
			if assert.Equal(w, i%10 == 0, err != nil, "host %d: %v", i, err); err == nil {
				spared = append(spared, home(i).Host())
			}
		}
		assert.ElementsMatch(w, spared, w.loggedHosts())
	})
}

func TestHandOversToOneHostAreAllCounted(t *testing.T) {
	onBothStores(t, func(w writers) {
		atOnce(func(i int) {
			moved := frontier.Item{URL: weburl.MustParse(fmt.Sprint("https://new.example/", i/2)), Kind: frontier.HTMLPage}
			_, err := w.commit(i, store.Commit{Advance: store.Advance{Handovers: []frontier.Handover{{Item: moved}}}})
			assert.NoError(w, err)
		})
		work, err := w.store.Frontier.Work(w.Context(), "new.example")
		require.NoError(w, err)
		items, err := w.store.Frontier.Next(w.Context(), work.HostCrawl, crowd)
		require.NoError(w, err)
		progress, err := w.store.Crawls.Progress(w.Context(), w.crawl)
		require.NoError(w, err)
		assert.Len(w, items, crowd/2)
		assert.Equal(w, crowd+crowd/2, progress.Queued)
	})
}

func TestPagesThatLeftOneHostForManyKeepTheirOffers(t *testing.T) {
	onBothStores(t, func(w writers) {
		atOnce(func(i int) {
			visit := facts.Visit{Item: frontier.Item{URL: home(i), Kind: frontier.HTMLPage, Trail: frontier.Trail{Family: fmt.Sprint("https://old.example/", i)}}, Now: time.Now()}
			page := visit.NewPage(reason.OK)
			plan := offer.Offer{Key: "m", Name: fmt.Sprint("Plan ", i/2), Price: "10.00", Currency: "CHF", Sources: []offer.Source{{URL: page.Key}}} // two want each ID
			for receipt := (store.Receipt{Outdated: true}); receipt.Outdated; {
				diff, err := ledger.Decide(w.Context(), w.store, facts.Reading{Visit: visit, Next: page, Content: facts.Content{Offers: []offer.Offer{plan}}})
				assert.NoError(w, err)
				receipt, err = w.commit(i, store.Commit{Facts: diff})
				assert.NoError(w, err)
			}
		})
		offers := 0
		require.NoError(w, w.store.Offers.List(w.Context(), store.OfferFilter{Verified: true}, func(facts.View) error {
			offers++
			return nil
		}))
		assert.Equal(w, crowd, offers)
	})
}

func TestHostsShareCommitsOnPostgres(t *testing.T) {
	s, conn := openPostgres(t)
	w := newWriters(t, s)
	atOnce(func(i int) { assert.True(t, w.admitted(t.Context(), i)) })
	var commits int
	require.NoError(t, conn.QueryRow(t.Context(), `SELECT count(DISTINCT xmin::text) FROM log`).Scan(&commits))
	assert.Less(t, commits, crowd/2)
}

func TestALockedHostHoldsUpNoOtherOnPostgres(t *testing.T) {
	s, conn := openPostgres(t)
	w := newWriters(t, s)
	_, err := conn.Exec(t.Context(), `BEGIN; SELECT FROM hosts WHERE host = 'h0.example' FOR UPDATE`)
	require.NoError(t, err)
	// It ends before a stuck group would be given up for its age.
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Second)
	defer cancel()
	var done atomic.Int32
	atOnce(func(i int) {
		assert.True(t, w.admitted(ctx, i))
		if done.Add(1) == crowd-1 {
			assert.NotContains(t, w.loggedHosts(), "h0.example")
			_, err := conn.Exec(t.Context(), `COMMIT`)
			assert.NoError(t, err)
		}
	})
	assert.Len(t, w.loggedHosts(), crowd)
}
