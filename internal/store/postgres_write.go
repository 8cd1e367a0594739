package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// batchLimit is when a batch is given up, and its writes are tried one by one.
	batchLimit = 10 * time.Second
	// planLife is how long a connection keeps its plans. One made while a table was
	// still small would else scan it whole for every page, however it grows.
	planLife = 2 * time.Second
)

// errAlone tells a write that its batch has failed, perhaps for another's sake.
var errAlone = errors.New("the write must have a transaction of its own")

func (db *postgres) write(ctx context.Context, w *write) error {
	if queue := db.queues[w.lane]; queue != nil {
		if err := queue.write(ctx, w); !errors.Is(err, errAlone) {
			return err
		}
	}
	for attempt := 1; ; attempt++ {
		if err := db.transact(ctx, "0", w); attempt == 5 || postgresCode(err) != deadlock {
			return err
		}
	}
}

// commitGroup commits the waiting writes together. The next batch gathers
// meanwhile, and starts when this one ends or turns out to be slow.
func (db *postgres) commitGroup(q *writeQueue, first *write, crowded bool) int {
	var batch []*write
	var hosts []string
	for w, deadline := first, time.Now().Add(groupTime); w != nil; w = q.next(crowded) {
		// The server cannot keep the writes of one transaction apart.
		if slices.ContainsFunc(w.hosts, func(host string) bool { return slices.Contains(hosts, host) }) {
			w.done <- errAlone
		} else {
			batch, hosts = append(batch, w), append(hosts, w.hosts...)
		}
		if len(batch) == fullGroup || time.Now().After(deadline) {
			break
		}
	}
	ctx, ended := context.WithTimeout(context.Background(), batchLimit)
	go func() {
		defer ended()
		var result error
		// One locked host must not hold up the others, nor two batches each other.
		if db.transact(ctx, "100ms", batch...) != nil {
			result = errAlone
		}
		for _, w := range batch {
			w.done <- result
		}
	}()
	select {
	case <-ctx.Done():
	case <-time.After(groupTime):
	}
	return len(batch)
}

func (db *postgres) transact(ctx context.Context, lockTimeout string, batch ...*write) error {
	return db.session(ctx, func(s *postgresSession) error {
		s.batch.Queue("BEGIN")
		// A frozen worker loses its locks after 5 s.
		s.batch.Queue(`SELECT set_config('idle_in_transaction_session_timeout', '5s', TRUE),
			set_config('synchronous_commit', 'on', TRUE), set_config('lock_timeout', $1, TRUE)`, lockTimeout)
		err := runBatch(s, batch...)
		if err == nil {
			err = s.commit()
		}
		if err != nil && s.conn.PgConn().TxStatus() != 'I' {
			_, _ = s.conn.Exec(ctx, "ROLLBACK") // the pool drops the connection if this fails
		}
		return err
	})
}

func (db *postgres) read(ctx context.Context, fn func(session) error) error {
	return db.session(ctx, func(s *postgresSession) error { return fn(s) })
}

func (db *postgres) session(ctx context.Context, fn func(*postgresSession) error) error {
	return db.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		s, notes := &postgresSession{db: db, ctx: ctx, conn: conn.Conn(), batch: &pgx.Batch{}}, conn.Conn().PgConn().CustomData()
		if planned, _ := notes["planned"].(time.Time); time.Since(planned) > planLife {
			notes["planned"] = time.Now()
			s.batch.Queue("DISCARD PLANS")
		}
		return fn(s)
	})
}
