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
	writes          chan *pendingWrite
	closing, closed chan struct{}
}

type pendingWrite struct {
	fn   func(session) error
	done chan error
}

// newWriteQueue calls commitGroup with the first write of each group, and
// whether the last group was crowded. It returns how many writes it took on.
func newWriteQueue(commitGroup func(q *writeQueue, first *pendingWrite, crowded bool) int) *writeQueue {
	q := &writeQueue{writes: make(chan *pendingWrite), closing: make(chan struct{}), closed: make(chan struct{})}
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

func (q *writeQueue) write(ctx context.Context, fn func(session) error) error {
	write := &pendingWrite{fn, make(chan error, 1)}
	select {
	case q.writes <- write:
		return <-write.done
	case <-q.closing:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

// next returns a write that is waiting or, if wait is set, comes in a moment.
func (q *writeQueue) next(wait bool) *pendingWrite {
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
