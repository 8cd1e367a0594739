package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAClockThatJumpsIsBelievedOnlyIfItStays(t *testing.T) {
	const day, second = 24 * time.Hour, time.Second
	var watch clockWatch
	start := time.Now()
	for _, row := range []struct {
		at, took, offset time.Duration
		believed         bool
	}{
		{0, 0, time.Hour, true}, // the clocks need not agree
		{10 * second, 0, time.Hour + 2*second, true},
		{60 * second, 40 * second, time.Hour - 39*second, true}, // the process was frozen
		{61 * second, 0, day, false},
		{67 * second, 0, day, false},
		{68 * second, 0, time.Hour, true},
		{100 * second, 0, 0, false},
		{129 * second, 0, 0, false},
		{131 * second, 0, 0, true},
		{132 * second, 0, 0, true},
	} {
		answered := start.Add(row.at)
		err := watch.check(answered.Add(row.offset).Round(0), answered.Add(-row.took), answered, 0)
		require.Equal(t, row.believed, err == nil, "%+v: %v", row, err)
	}
}
