package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"
)

// groupLimit is when a group is given up, and its writes are tried one by one.
const groupLimit = 10 * time.Second

// errAlone tells a write that its group has failed, perhaps for another's sake.
var errAlone = errors.New("the write must have a transaction of its own")

// commitGroup commits the waiting writes together. The next group gathers
// meanwhile, and starts when this one ends or turns out to be slow.
func (db *postgres) commitGroup(q *writeQueue, first *pendingWrite, crowded bool) int {
	group := []*pendingWrite{first}
	for deadline := time.Now().Add(groupTime); len(group) < fullGroup && time.Now().Before(deadline); {
		next := q.next(crowded)
		if next == nil {
			break
		}
		group = append(group, next)
	}
	ctx, ended := context.WithTimeout(context.Background(), groupLimit)
	go func() {
		defer ended()
		var result error
		if db.transact(ctx, func(s *postgresSession) error { return runInStep(s, group) }) != nil {
			result = errAlone
		}
		for _, write := range group {
			write.done <- result
		}
	}()
	select {
	case <-ctx.Done():
	case <-time.After(groupTime):
	}
	return len(group)
}

// pause is why a member of a group has stopped running.
type pause int

const (
	forRows pause = iota
	forCommit
)

// runInStep runs each write until it needs the rows of a query, sends the
// statements of all in one batch, and so on. A group thus takes as many round
// trips as its longest write.
func runInStep(s *postgresSession, group []*pendingWrite) (err error) {
	// One locked host must not hold up the others, nor two groups each other.
	if err := s.exec(`SET LOCAL lock_timeout = '100ms'`, nil); err != nil {
		return err
	}
	var running, last []func() (pause, bool)
	holders := map[string]*member{}
	for _, write := range group {
		resume, stop := iter.Pull(func(yield func(pause) bool) {
			if failed := write.fn(&member{s, holders, yield}); err == nil {
				err = failed
			}
		})
		defer stop()
		running = append(running, resume)
	}
	for len(running) > 0 && err == nil {
		waiting := running[:0]
		for _, resume := range running {
			if why, paused := resume(); paused && why == forRows {
				waiting = append(waiting, resume)
			} else if paused {
				last = append(last, resume)
			}
		}
		if running = waiting; len(running) > 0 && err == nil {
			err = s.flush()
		}
	}
	if len(last) == 0 || err != nil {
		return err
	}
	err = s.lockFeed()
	for _, resume := range last {
		resume()
	}
	return err
}

// member is one write's view of its group's transaction.
type member struct {
	*postgresSession
	// holders has the member that locked each row. The server cannot keep the
	// members of one transaction apart, so two that want one row end the group.
	holders map[string]*member
	yield   func(pause) bool
}

func (m *member) query(query string, args []any, each func(func(...any) error) bool) error {
	if strings.HasSuffix(query, " FOR UPDATE") {
		row := fmt.Sprint(args, query)
		if holder, held := m.holders[row]; held && holder != m {
			return errAlone
		}
		m.holders[row] = m
	}
	m.queueQuery(query, args, each)
	return m.pause(forRows)
}

// lockFeed waits for the group's last batch, which takes the lock for all.
func (m *member) lockFeed() error { return m.pause(forCommit) }

func (m *member) pause(why pause) error {
	if !m.yield(why) {
		return errAlone
	}
	return nil
}
