package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/pgtest"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/schedule"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

func postgresStore(t *testing.T) *store.Store {
	s, err := store.OpenPostgres(t.Context(), pgtest.Database(t), true)
	require.NoError(t, err)
	t.Cleanup(s.Close)
	return s
}

func TestOptOutsAtOnceBringNoSeedOrScheduleBack(t *testing.T) {
	t.Parallel()
	s := postgresStore(t)
	var seeds []weburl.URL
	for i := range 9 {
		seed, err := weburl.Parse(fmt.Sprintf("https://shop.park%d.example/", i))
		require.NoError(t, err)
		seeds = append(seeds, seed)
	}
	for _, id := range []string{"kept", "cancelled"} {
		_, err := s.Settings.SetUp(t.Context(), store.Setup{Request: schedule.Request{Schedules: []schedule.Schedule{{ID: id, Every: time.Hour, Spec: frontier.Spec{Seeds: seeds}}}}})
		require.NoError(t, err)
	}
	var group errgroup.Group
	for i := range 8 {
		group.Go(func() error {
			_, err := app.OptOut(t.Context(), s, politeness.OptOut{Target: weburl.Target{Host: fmt.Sprintf("park%d.example", i)}})
			return err
		})
	}
	require.NoError(t, s.Crawls.Cancel(t.Context(), "cancelled"))
	require.NoError(t, group.Wait())
	schedules, err := s.Schedules.List(t.Context())
	require.NoError(t, err)
	require.Len(t, schedules, 1)
	require.Equal(t, seeds[8:], schedules[0].Seeds)
}

func TestASignalToAPublicSuffixSparesTheSitesBelowIt(t *testing.T) {
	t.Parallel()
	s := postgresStore(t)
	require.NoError(t, s.Hosts.Pause(t.Context(), "park.github.io", "to make it known"))
	_, err := app.OptOut(t.Context(), s, politeness.OptOut{Target: weburl.Target{Host: "github.io"}, How: "signal"})
	require.NoError(t, err)
	hosts, err := s.Hosts.List(t.Context(), store.HostFilter{})
	require.NoError(t, err)
	require.Equal(t, politeness.Paused, hosts[0].State)
}
