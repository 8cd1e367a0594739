package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

var (
	faultCount = flag.Int("faults", 8, "how many faults TestPromisesHoldUnderFaults causes at least")
	faultSeed  = flag.Uint64("fault-seed", 1, "the seed of its choices")
)

const (
	faultHosts, faultWorkers = 50, 3
	faultPace                = time.Second
	// faultsPerRound overlap; then there is calm until every host is read again.
	faultsPerRound = 40
	resumeLimit    = 45 * time.Second
	// lockLimit is well above the 5 s after which a frozen worker loses its locks.
	lockLimit = 15 * time.Second
)

// sectionPages are linked from a section's "start", and each hold one record.
// Opt-outs with a path take the "b" pages.
var sectionPages = []string{"a1", "b1", "a2", "b2"}

// serveSections makes /s1/, /s2/ and so on small sites of their own, each with
// a forbidden page and a redirect to another. Answers are slow enough for
// faults to strike in mid-request.
func serveSections(site *testsite.Site) {
	site.Serve("/robots.txt", "User-agent: *\nDisallow: /*/private\n", "Content-Type: text/plain")
	site.Handle("/.well-known/tdmrep.json", http.NotFound)
	site.Handle(sitemapPath, http.NotFound)
	site.Handle("*", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(80 * time.Millisecond)
		switch path.Base(r.URL.Path) {
		case "start":
			fmt.Fprint(w, testsite.Page(r.URL.Path, append([]string{"private1", "moved"}, sectionPages...)...))
		case "moved":
			http.Redirect(w, r, "private2", http.StatusFound)
		default:
			fmt.Fprint(w, testsite.Page(r.URL.Path, "start"))
		}
	})
}

func TestPromisesHoldUnderFaults(t *testing.T) {
	t.Parallel()
	s, began := newStorm(t, rand.New(rand.NewPCG(*faultSeed, 0))), time.Now()
	var slowest time.Duration
	for round := 0; s.total() < *faultCount; round++ {
		s.throttleDuringOutage(round)
		s.rage(min(faultsPerRound, *faultCount-s.total()))
		resumed := s.freezeKillAndResume()
		slowest = max(slowest, resumed)
		t.Logf("after %d faults every host was read again within %s", s.total(), resumed.Round(100*time.Millisecond))
	}
	s.finish()

	requests, shortest := 0, time.Hour
	for _, site := range s.sites {
		requests, shortest = requests+len(site.Log()), min(shortest, testsite.ShortestGap(site))
		s.judgeRequests(site)
		if testsite.ShortestGap(site) < faultPace {
			t.Logf("the bot's own log:\n%s", s.bot.run("log", site.Host).stdout.String())
		}
	}
	s.judgeSchedules()
	records := s.judgeRecords()
	t.Logf("seed %d, %s: %d faults %v, %d crawls, %d opt-outs, %d requests, %d records", *faultSeed,
		time.Since(began).Round(time.Second), s.total(), s.caused, s.crawls, len(s.optOuts), requests, records)
	t.Logf("shortest gap %s; slowest resumption %s; %d freezes inside a transaction, longest wait for a lock %s",
		shortest, slowest, s.frozenWithLocks, s.longestLockWait)
	assert.GreaterOrEqual(t, shortest, faultPace, "the shortest gap")
	assert.Less(t, slowest, resumeLimit, "the slowest resumption")
	assert.Less(t, s.longestLockWait, lockLimit, "the longest wait for a lock")
	assert.NotEmpty(t, s.optOuts)
}

func (s *storm) judgeRequests(site *testsite.Site) {
	for _, request := range site.Log() {
		url := site.URL(request.Path)
		assert.NotContains(s.t, request.Path, "private", "robots.txt forbids it")
		for _, o := range s.optOuts {
			if o.covers(site, request.Path) && request.Start.After(o.binding) {
				s.t.Errorf("%s was requested %s after its opt-out", url, request.Start.Sub(o.binding))
			}
		}
		for _, down := range s.storeDown {
			if request.Start.After(down.from.Add(politeness.SendWindow)) && request.Start.Before(down.to) {
				s.t.Errorf("%s was requested %s after the store went down", url, request.Start.Sub(down.from))
			}
		}
	}
}

// judgeRecords requires one record of each page that is not opted out, and no other.
func (s *storm) judgeRecords() int {
	surplus := map[string]int{}
	urls := s.bot.run("records").column("source.url")
	for _, url := range urls {
		surplus[url]++
	}
	for _, site := range s.sites {
		requested := site.Paths()
		for section := 1; section <= s.sections; section++ {
			for _, name := range append([]string{"start"}, sectionPages...) {
				page := fmt.Sprintf("/s%d/%s", section, name)
				if !slices.ContainsFunc(s.optOuts, func(o stormOptOut) bool { return o.covers(site, page) }) {
					surplus[site.URL(page)]--
					assert.True(s.t, slices.Contains(requested, page), "%s was never requested", site.URL(page))
				}
			}
		}
	}
	for url, n := range surplus {
		assert.Zero(s.t, n, "records too many (or too few) of %s", url)
	}
	added := map[string]bool{}
	for _, change := range s.bot.run("changes").rows() {
		if id := change.Get("id").String(); change.Get("change").String() == "added" {
			require.False(s.t, added[id], "record %s was added twice", id)
			added[id] = true
		}
	}
	require.GreaterOrEqual(s.t, len(added), len(urls))
	return len(urls)
}

// stormOptOut is an opt-out, and from when it had to bind.
type stormOptOut struct {
	host, path string
	binding    time.Time
}

func (o stormOptOut) covers(site *testsite.Site, path string) bool {
	return o.host == site.Host && strings.HasPrefix(path, o.path)
}
