// Package webhook decides what a receiver is sent and when, words it, and posts it.
package webhook

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/profile"
)

const (
	// BatchSize keeps a message well under the 1 MB that proxies usually take.
	BatchSize = 200
	// Events are gathered until none has come for lull, but for longestWait at most.
	lull, longestWait = 4 * time.Second, 30 * time.Second
	longestBackoff    = 5 * time.Minute
)

// Event is one thing that a receiver is told.
type Event struct {
	Type profile.EventKind `json:"type"`
	At   time.Time         `json:"at"`
	// ID is the offer's or entity's, and Cursor that of an offer's entry in the feed.
	ID     string `json:"id,omitempty"`
	Cursor int64  `json:"cursor,omitempty"`
	Host   string `json:"host,omitempty"`
	URL    string `json:"url,omitempty"`
	Name   string `json:"name,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Old and New are an offer's readings, unless it has been withdrawn since.
	Old json.RawMessage `json:"old,omitempty"`
	New json.RawMessage `json:"new,omitempty"`
	// Notice is its number, if it does not come from the feed.
	Notice int64 `json:"-"`
}

// Position is a place in the two series that events come from.
type Position struct{ Change, Notice int64 }

// Batch is the events of one message.
type Batch struct {
	From, To Position
	Events   []Event
}

// Gather merges the events that follow from, by time. Each series holds all that it
// has up to end, or else BatchSize of them.
func Gather(from, end Position, changes, notices []Event) Batch {
	b := Batch{From: from, To: from}
	for len(b.Events) < BatchSize && len(changes)+len(notices) > 0 {
		if len(notices) == 0 || len(changes) > 0 && !changes[0].At.After(notices[0].At) {
			b.Events, b.To.Change, changes = append(b.Events, changes[0]), changes[0].Cursor, changes[1:]
		} else {
			b.Events, b.To.Notice, notices = append(b.Events, notices[0]), notices[0].Notice, notices[1:]
		}
	}
	if !b.Full() {
		b.To = end
	}
	return b
}

// Full reports whether more events may follow at once.
func (b Batch) Full() bool { return len(b.Events) == BatchSize }

// Due reports whether the batch has waited long enough for further events.
func (b Batch) Due(now time.Time) bool {
	return b.Full() || len(b.Events) > 0 && (now.Sub(b.Events[0].At) >= longestWait || now.Sub(b.Events[len(b.Events)-1].At) >= lull)
}

// ID is the same at each attempt, so that a receiver can drop a repeat.
func (b Batch) ID(store, webhook string) string {
	return "msg_" + digest.Of(store, webhook, fmt.Sprint(b.From, b.To))
}

// Backoff returns the wait after so many failures in a row.
func Backoff(failures int) time.Duration {
	return min(time.Second<<min(failures, 10), longestBackoff)
}
