package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/pgtest"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

// storm is a production set-up and the faults that strike it. One goroutine
// drives it all through tick.
type storm struct {
	t         *testing.T
	random    *rand.Rand
	postgres  *pgtest.Server
	db        *pgxpool.Pool
	temporal  *outsideTemporal
	bot       *bot
	workers   [faultWorkers]*process
	sites     []*testsite.Site
	scheduled []*scheduledSite

	// broken holds the parts that are down or frozen, and when and how each mends.
	broken map[string]repair
	// staff is the crawl command and the opt-out command that are under way.
	staff                   [2]*errand
	sections, crawls, asked int
	nextOptOut              time.Time
	closing                 bool

	caused          map[string]int
	optOuts         []stormOptOut
	storeDown       []outage
	frozenWithLocks int
	longestLockWait time.Duration
}

type repair struct {
	at   time.Time
	mend func()
}

type outage struct{ from, to time.Time }

func newStorm(t *testing.T, random *rand.Rand) *storm {
	s := &storm{t: t, random: random, broken: map[string]repair{}, caused: map[string]int{}}
	var err error
	s.postgres, err = pgtest.New()
	pgtest.Require(t, err)
	t.Cleanup(s.postgres.Close)
	s.db, err = pgxpool.New(t.Context(), s.postgres.URL("postgres"))
	require.NoError(t, err)
	t.Cleanup(s.db.Close)
	s.temporal = newOutsideTemporal(t)
	s.bot = s.temporal.bot(s.postgres.URL("postgres"))
	for range faultHosts {
		s.sites = append(s.sites, testsite.New(t))
		serveSections(s.sites[len(s.sites)-1])
	}
	program(t, "starter")
	program(t, "worker")
	s.nextOptOut = time.Now().Add(patience) // none is opted out before its first request
	s.until("every site is being read", func() bool {
		return !slices.ContainsFunc(s.sites, func(site *testsite.Site) bool { return len(site.Log()) == 0 })
	})
	s.nextOptOut = time.Now()
	s.addSchedules()
	return s
}

func workerName(i int) string { return fmt.Sprint("worker", i) }

// tick mends what is due, restarts workers as a supervisor would, and keeps
// crawls and opt-outs coming.
func (s *storm) tick() {
	for part, r := range s.broken {
		if time.Now().After(r.at) {
			r.mend()
			delete(s.broken, part)
		}
	}
	for i, worker := range s.workers {
		if worker == nil || worker.hasExited() && len(s.down("postgres", "temporal")) == 0 {
			if worker != nil {
				require.NotContains(s.t, worker.stderr.String(), "\ngoroutine ", "a worker crashed")
			}
			s.workers[i] = s.bot.with("PGAPPNAME=" + workerName(i)).start("worker")
		}
	}
	s.runErrands()
	for _, wait := range ask[time.Duration](s, `SELECT clock_timestamp() - waitstart FROM pg_locks WHERE waitstart IS NOT NULL`) {
		s.longestLockWait = max(s.longestLockWait, wait)
	}
}

func (s *storm) down(parts ...string) []string {
	return slices.DeleteFunc(parts, func(part string) bool { return s.broken[part].mend == nil })
}

// ask returns a query's column, or nil while the database cannot answer.
func ask[T any](s *storm, query string, args ...any) []T {
	ctx, cancel := context.WithTimeout(s.t.Context(), 5*time.Second)
	defer cancel()
	rows, _ := s.db.Query(ctx, query, args...)
	values, _ := pgx.CollectRows(rows, pgx.RowTo[T])
	return values
}

func (s *storm) until(what string, holds func() bool) {
	s.t.Helper()
	eventually(s.t, what, func() bool {
		time.Sleep(100 * time.Millisecond)
		s.tick()
		return holds()
	})
}

func (s *storm) total() (n int) {
	for _, count := range s.caused {
		n += count
	}
	return n
}

func (s *storm) between(least, most time.Duration) time.Time {
	return time.Now().Add(least + time.Duration(s.random.Int64N(int64(most-least))))
}

// rage causes n overlapping faults, every kind at least once, and mends them.
func (s *storm) rage(n int) {
	kinds := []string{"kill", "stall", "postgres", "temporal", "wipe"}
	for len(kinds) < n {
		kinds = append(kinds, []string{"kill", "kill", "kill", "kill", "stall", "stall", "stall", "postgres", "temporal", "wipe"}[s.random.IntN(10)])
	}
	s.random.Shuffle(len(kinds), func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })
	for _, kind := range kinds {
		next := s.between(0, time.Second)
		s.until("a part is up to suffer: "+kind, func() bool { return time.Now().After(next) && s.strike(kind) })
		s.caused[kind]++
	}
	s.until("all is mended", func() bool { return len(s.broken) == 0 && s.temporal.started() && len(s.working()) == faultWorkers })
}

// working returns the workers that have started and are not frozen, in random order.
func (s *storm) working() []int {
	return slices.DeleteFunc(rand.Perm(faultWorkers), func(i int) bool {
		w := s.workers[i]
		return w.hasExited() || !strings.Contains(w.stderr.String(), "worker started") || len(s.down(workerName(i))) > 0
	})
}

// strike causes a fault, unless no part is up that it could strike.
func (s *storm) strike(kind string) bool {
	switch workers := s.working(); {
	case kind == "kill" && len(workers) > 0:
		s.workers[workers[0]].kill()
	case kind == "stall" && len(workers) > 0:
		s.workers[workers[0]].signal(syscall.SIGSTOP)
		s.thawAt(workers[0], s.between(300*time.Millisecond, 4*time.Second))
	case kind == "postgres" && len(s.down("postgres")) == 0:
		s.postgres.Stop()
		from := time.Now()
		s.broken["postgres"] = repair{s.between(1500*time.Millisecond, 3*time.Second), func() {
			s.storeDown = append(s.storeDown, outage{from, time.Now()})
			require.NoError(s.t, s.postgres.Start())
		}}
	case (kind == "temporal" || kind == "wipe") && len(s.down("temporal")) == 0 && s.temporal.started():
		if s.temporal.process.kill(); kind == "wipe" {
			s.temporal.wipe()
		}
		s.broken["temporal"] = repair{s.between(0, time.Second), s.temporal.start}
	default:
		return false
	}
	return true
}

func (s *storm) thawAt(worker int, at time.Time) {
	frozen := s.workers[worker]
	s.broken[workerName(worker)] = repair{at, func() { frozen.signal(syscall.SIGCONT) }}
}

// freezeKillAndResume freezes one worker past its heartbeat timeout, inside a
// transaction if it can be caught in one, and kills another. It returns how
// long it then takes until every host with work has had a request.
func (s *storm) freezeKillAndResume() time.Duration {
	mended := time.Now()
	s.until("requests flow", func() bool { return len(s.unreadSince(mended)) < faultHosts/2 && len(s.working()) == faultWorkers })
	workers := s.working()
	for attempt := 0; ; attempt++ {
		s.workers[workers[0]].signal(syscall.SIGSTOP)
		time.Sleep(10 * time.Millisecond)
		if len(ask[int](s, `SELECT pid FROM pg_stat_activity WHERE application_name = $1 AND state = 'idle in transaction'
			AND backend_xid IS NOT NULL`, workerName(workers[0]))) > 0 {
			s.frozenWithLocks++
			break
		} else if attempt == 200 {
			break
		}
		s.workers[workers[0]].signal(syscall.SIGCONT)
		time.Sleep(10 * time.Millisecond)
	}
	s.thawAt(workers[0], time.Now().Add(activities.HeartbeatTimeout+5*time.Second))
	s.workers[workers[1]].kill()
	s.caused["freeze"]++
	s.caused["kill"]++
	killed := time.Now()
	s.until("work resumes", func() bool {
		busy := ask[string](s, `SELECT host FROM host_crawls WHERE NOT done`)
		return busy != nil && !slices.ContainsFunc(s.unreadSince(killed.Add(time.Second)), func(host string) bool { return slices.Contains(busy, host) })
	})
	resumed := time.Since(killed)
	s.until("the frozen worker wakes", func() bool { return len(s.broken) == 0 })
	return resumed
}

func (s *storm) unreadSince(since time.Time) (hosts []string) {
	for _, site := range s.sites {
		if log := site.Log(); log[len(log)-1].Start.Before(since) {
			hosts = append(hosts, site.Host)
		}
	}
	return hosts
}

// finish lets the crawls end, and adds the opt-outs that signals brought.
func (s *storm) finish() {
	s.closing = true
	s.endSchedules()
	s.until("the crawls end", func() bool {
		return s.staff == [2]*errand{} && slices.Equal([]int{0}, ask[int](s, `SELECT count(*) FROM crawls WHERE state <> 'done' AND schedule = ''`))
	})
	for _, entry := range s.bot.run("optout", "list").rows() {
		if entry.Get("how").String() == "signal" {
			host, path, _ := strings.Cut(entry.Get("target").String(), "/")
			// The entry is dated before its commit; a second is what a signal is promised.
			s.optOuts = append(s.optOuts, stormOptOut{host, "/" + path, entry.Get("at").Time().Add(time.Second)})
		}
	}
}
