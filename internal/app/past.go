package app

import (
	"fmt"
	"time"

	"github.com/galateo-crawler/galateo/internal/profile"
)

// ParsePast reads a date (UTC), a time, or how long ago.
func ParsePast(text string) (time.Time, error) {
	var ago profile.Duration
	if ago.UnmarshalText([]byte(text)) == nil {
		return time.Now().Add(-ago.Std()), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime} {
		if past, err := time.Parse(layout, text); err == nil {
			return past, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time: write it like 2027-01-31, 2027-01-31T08:00:00Z, 24h or 7d", text)
}
