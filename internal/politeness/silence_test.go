package politeness_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

func TestTheHolderOfALapsedLeaseGetsAMomentToReport(t *testing.T) {
	start := time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
	request := politeness.Request{URL: weburl.MustParse("https://park.example/"), Version: politeness.AnyVersion}
	host, later := politeness.Lease{Request: request, At: start}.Leased(), start.Add(time.Minute)
	verdict := host.Judge(request, nil, true, later)
	require.Positive(t, verdict.Wait.For)

	request.Outwaited = verdict.Lapsed
	require.Zero(t, host.Judge(request, nil, true, later))
	reported := host.Silenced(politeness.Silence{Wait: 4 * time.Minute, Why: "Retry-After 4m"}, start)
	require.InDelta(t, 180, reported.Judge(request, nil, true, later).Wait.For.Seconds(), 1)
}
