package store

import (
	"context"
	"errors"
	"time"
)

const (
	// groupTime bounds how long one group of writes keeps the next waiting,
	// since a permit to send ages while its commit waits.
	groupTime = 40 * time.Millisecond
	// While many write, a group of fewer than fullGroup waits up to linger for
	// each further write: a commit costs as much CPU as several writes.
	fullGroup = 64
	linger    = 2 * time.Millisecond
)

var errClosed = errors.New("it is closed")

// writeQueue hands writes to a goroutine that commits them in groups, so that
// many hosts share one fsync.
type writeQueue struct {
	writes          chan *write
	closing, closed chan struct{}
}

// newWriteQueue calls commitGroup with the first write of each group, and
// whether the last group was crowded. It returns how many writes it took on.
func newWriteQueue(commitGroup func(q *writeQueue, first *write, crowded bool) int) *writeQueue {
	q := &writeQueue{writes: make(chan *write), closing: make(chan struct{}), closed: make(chan struct{})}
	go func() {
		defer close(q.closed)
		for crowded := false; ; {
			select {
			case first := <-q.writes:
				crowded = commitGroup(q, first, crowded) > 2
			case <-q.closing:
				return
			}
		}
	}()
	return q
}

func (q *writeQueue) write(ctx context.Context, w *write) error {
	w.done = make(chan error, 1)
	select {
	case q.writes <- w:
		return <-w.done
	case <-q.closing:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

// next returns a write that is waiting or, if wait is set, comes in a moment.
func (q *writeQueue) next(wait bool) *write {
	select {
	case next := <-q.writes:
		return next
	default:
		if !wait {
			return nil
		}
	}
	select {
	case next := <-q.writes:
		return next
	case <-time.After(linger):
		return nil
	}
}

func (q *writeQueue) close() {
	close(q.closing)
	<-q.closed
}
