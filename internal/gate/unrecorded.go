package gate

import (
	"context"
	"time"

	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/store"
)

// Unrecorded is a silence that a site has asked for while the store was down.
type Unrecorded struct {
	Host string `json:"host"`
	politeness.Silence
	Since time.Time `json:"since"`
}

// UnrecordedError is the store's error, with what must not be lost over it. The
// gate goes on trying; whoever outlives the process should too.
type UnrecordedError struct {
	Unrecorded
	error
}

func (e *UnrecordedError) Unwrap() error { return e.error }

// recordLater stores an answer, without what it held, as soon as the store is back.
func (g *Gate) recordLater(ctx context.Context, lease *politeness.Lease, answer politeness.Answer, cause error) error {
	ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), answer.Ended.Add(answer.Length()))
	go func() {
		defer cancel()
		for err := cause; err != nil && ctx.Err() == nil; time.Sleep(finishRetry) {
			attempt, done := context.WithTimeout(ctx, finishTime)
			_, err = g.store.Commit(attempt, store.Commit{Host: lease.Leased(), Lease: lease, Answer: answer})
			done()
		}
	}()
	return &UnrecordedError{Unrecorded{lease.URL.Host(), answer.Silence, answer.Ended}, cause}
}
