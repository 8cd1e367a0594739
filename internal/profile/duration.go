package profile

import (
	"fmt"
	"strings"
	"time"

	str2duration "github.com/xhit/go-str2duration/v2"
)

const day = 24 * time.Hour

// Duration is a length of time written like "2s", "90m" or "7d".
type Duration time.Duration

// Std returns d as a time.Duration.
func (d Duration) Std() time.Duration { return time.Duration(d) }

// String counts in days at most, so that "90d" does not come back as "12w6d".
func (d Duration) String() string {
	days, rest := d.Std()/day, d.Std()%day
	switch {
	case days <= 0:
		return str2duration.String(d.Std())
	case rest == 0:
		return fmt.Sprintf("%dd", days)
	}
	return fmt.Sprintf("%dd%s", days, str2duration.String(rest))
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := str2duration.ParseDuration(strings.ToLower(strings.ReplaceAll(string(text), " ", "")))
	if err != nil || parsed < 0 {
		return fmt.Errorf(`%q is not a length of time: write it like "2s", "5m", "1h" or "7d"`, text)
	}
	*d = Duration(parsed)
	return nil
}
