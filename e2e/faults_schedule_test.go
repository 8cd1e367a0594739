package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/testsite"
)

const (
	scheduledHosts = 4
	// longWait is well beyond the time after which a lost answer frees its host.
	longWait = 50 * time.Second
)

// scheduledSite is read by a schedule of its own, and can be made to answer 429.
type scheduledSite struct {
	*testsite.Site
	// throttle hands the next request a channel, which it waits on before its 429.
	throttle chan chan struct{}
	silences []time.Time
}

func (s *storm) addSchedules() {
	var entries strings.Builder
	for i := range scheduledHosts {
		site := &scheduledSite{Site: testsite.New(s.t), throttle: make(chan chan struct{}, 1)}
		site.Handle("/", func(w http.ResponseWriter, r *http.Request) {
			select {
			case release := <-site.throttle:
				select {
				case <-release:
				case <-r.Context().Done():
				}
				testsite.Answer(http.StatusTooManyRequests, "", fmt.Sprint("Retry-After: ", longWait.Seconds()))(w, r)
			default:
				testsite.Answer(http.StatusOK, "<p>Open daily")(w, r)
			}
		})
		s.scheduled = append(s.scheduled, site)
		fmt.Fprintf(&entries, "[[site]]\nname = 'site%d'\nseeds = [%q]\n", i, site.URL("/"))
	}
	s.bot.run("crawl", "--allow-private", "--pace", faultPace.String(), "--every", "2s", "--profile", s.bot.file("bot.toml", entries.String()))
}

// throttleDuringOutage has a site ask for a long wait while the database is down.
// In every other round, the workers are killed before it is back.
func (s *storm) throttleDuringOutage(round int) {
	site, release := s.scheduled[round%scheduledHosts], make(chan struct{})
	site.throttle <- release
	s.until("a scheduled run asks for its page", func() bool { return len(site.throttle) == 0 })
	s.postgres.Stop()
	site.silences = append(site.silences, time.Now())
	down := outage{from: time.Now()}
	close(release)
	time.Sleep(4 * time.Second)
	if s.caused["throttle"]++; round%2 == 0 {
		for _, worker := range s.workers {
			worker.kill()
		}
	}
	down.to = time.Now()
	s.storeDown = append(s.storeDown, down)
	require.NoError(s.t, s.postgres.Start())
	s.until("the wait is stored", func() bool {
		return len(ask[string](s, `SELECT host FROM hosts WHERE host = $1 AND next_why LIKE 'Retry-After%' AND next_at > $2`, site.Host, down.to.UnixMilli())) > 0
	})
}

// endSchedules waits until each has outlived the faults, and cancels them.
func (s *storm) endSchedules() {
	calm := time.Now()
	s.until("every schedule runs again", func() bool {
		return !slices.ContainsFunc(s.scheduled, func(site *scheduledSite) bool {
			log := site.Log()
			return len(log) == 0 || log[len(log)-1].Start.Before(calm)
		})
	})
	for _, id := range ask[string](s, `SELECT id FROM schedules`) {
		s.bot.run("cancel", id)
	}
}

func (s *storm) judgeSchedules() {
	for _, site := range s.scheduled {
		assert.GreaterOrEqual(s.t, testsite.ShortestGap(site.Site), faultPace, "the shortest gap between scheduled runs")
		for _, request := range site.Log() {
			for _, from := range site.silences {
				if after := request.Start.Sub(from); after > 0 && after < longWait {
					s.t.Errorf("%s had a request %s after it asked for %s", site.Host, after, longWait)
				}
			}
		}
	}
	assert.Equal(s.t, []int{0}, ask[int](s, `SELECT count(*) FROM crawls a JOIN crawls b ON a.schedule = b.schedule AND a.schedule <> ''
		AND a.id <> b.id AND a.started_at <= b.started_at AND b.started_at < a.ended_at`), "runs that overlap")
}
