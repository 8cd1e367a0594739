package store

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

var postgresDialect = dialect{
	Postgres: true, Key: `TEXT COLLATE "C"`, Bytes: "BYTEA", Serial: "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
	Now:      "CAST(floor(date_part('epoch', clock_timestamp()) * 1000) AS BIGINT)",
	FeedLock: 0x67616c61,
	time:     "to_timestamp(%s / 1000.0)",
	json:     "CAST(nullif(%s, '') AS json)",
	field:    "(CAST(nullif(%s, '') AS json) ->> '%s')",
	decimal:  "CAST(%s AS numeric)",
}

var toPostgres = strings.NewReplacer("{now}", postgresDialect.Now, "IN (?)", "= ANY(?)")

// postgres commits the two writes that each request takes in groups, and gives
// any other a transaction of its own. Statements travel in batches to save round
// trips.
type postgres struct {
	pool       *pgxpool.Pool
	queues     map[writeKind]*writeQueue
	translated sync.Map
}

// OpenPostgres connects to the database at url and migrates it. Unless create
// is set, a database that holds no store is ErrNoStore.
func OpenPostgres(ctx context.Context, url string, create bool) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's own message may quote the password.
		return nil, errors.New("the database URL cannot be read: write it like postgres://USER:PASSWORD@HOST:5432/DATABASE")
	}
	conn := config.ConnConfig
	name := "postgres://" + net.JoinHostPort(conn.Host, strconv.Itoa(int(conn.Port))) + "/" + conn.Database
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = 4 * time.Second
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = 10
	}
	// A frozen worker loses its locks after this long.
	conn.RuntimeParams["idle_in_transaction_session_timeout"] = "5s"
	conn.RuntimeParams["synchronous_commit"] = "on"
	conn.RuntimeParams["jit"] = "off"
	// A plan is kept for as long as its connection. One made while a table was
	// still small would scan it whole for every page, however it grows.
	conn.RuntimeParams["enable_seqscan"] = "off"
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("store %s: %w", name, err)
	}
	var exists bool
	if err := pool.QueryRow(ctx, `SELECT to_regclass('opt_outs') IS NOT NULL`).Scan(&exists); err != nil {
		pool.Close()
		return nil, fmt.Errorf("cannot reach the database %s: %w", name, rootCause(err))
	}
	if !exists && !create {
		err = ErrNoStore
	} else {
		err = migratePostgres(ctx, conn)
	}
	if err != nil {
		pool.Close()
		return nil, fmt.Errorf("store %s: %w", name, err)
	}
	db := &postgres{pool: pool}
	// Apart, so that a permit never waits for a large page to be stored.
	db.queues = map[writeKind]*writeQueue{permitWrite: newWriteQueue(db.commitGroup), pageWrite: newWriteQueue(db.commitGroup)}
	return open(ctx, db, name)
}

// rootCause unwraps pgx's report of every address that it tried.
func rootCause(err error) error {
	if fromServer, ok := errors.AsType[*pgconn.PgError](err); ok {
		return fromServer
	}
	if fromNetwork, ok := errors.AsType[*net.OpError](err); ok {
		return fromNetwork.Err
	}
	return errors.New(strings.Join(strings.Fields(err.Error()), " "))
}

func migratePostgres(ctx context.Context, config *pgx.ConnConfig) error {
	db := stdlib.OpenDB(*config)
	defer db.Close()
	// With nothing to migrate no lock is taken, so none can be held by a process
	// that freezes as it starts.
	var version int
	if db.QueryRowContext(ctx, `SELECT max(version_id) FROM `+goose.DefaultTablename).Scan(&version) == nil && isLatest(version) {
		return nil
	}
	// goose creates its own table before it takes its lock, so the lock is
	// taken around it.
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, `SELECT pg_advisory_lock($1)`, lock.DefaultLockID); err != nil {
		return err
	}
	return migrate(ctx, db, goose.DialectPostgres, postgresDialect)
}

func (db *postgres) write(ctx context.Context, kind writeKind, fn func(session) error) error {
	if queue := db.queues[kind]; queue != nil {
		if err := queue.write(ctx, fn); !errors.Is(err, errAlone) {
			return err
		}
	}
	for attempt := 1; ; attempt++ {
		err := db.transact(ctx, func(s *postgresSession) error { return fn(s) })
		const deadlock, uniqueViolation = "40P01", "23505"
		conflict, ok := errors.AsType[*pgconn.PgError](err)
		if !ok || attempt == 5 || !slices.Contains([]string{deadlock, uniqueViolation}, conflict.Code) {
			return err
		}
	}
}

func (db *postgres) transact(ctx context.Context, fn func(*postgresSession) error) error {
	return db.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		s := &postgresSession{db: db, ctx: ctx, conn: conn.Conn(), batch: &pgx.Batch{}}
		s.batch.Queue("BEGIN")
		err := fn(s)
		if err == nil {
			s.batch.Queue("COMMIT")
			err = s.flush()
		}
		if err != nil && conn.Conn().PgConn().TxStatus() != 'I' {
			_, _ = conn.Exec(ctx, "ROLLBACK") // the pool drops the connection if this fails
		}
		return err
	})
}

func (db *postgres) read(ctx context.Context, fn func(session) error) error {
	return db.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		return fn(&postgresSession{db: db, ctx: ctx, conn: conn.Conn(), batch: &pgx.Batch{}})
	})
}

func (db *postgres) horizon(table string) string {
	return "SELECT last_" + strings.TrimSuffix(table, "s") + "()"
}

func (db *postgres) close() {
	for _, queue := range db.queues {
		queue.close()
	}
	db.pool.Close()
}

func (db *postgres) translate(query string) string {
	if known, ok := db.translated.Load(query); ok {
		return known.(string)
	}
	var numbered strings.Builder
	for i, part := range strings.Split(toPostgres.Replace(query), "?") {
		if i > 0 {
			numbered.WriteString("$" + strconv.Itoa(i))
		}
		numbered.WriteString(part)
	}
	db.translated.Store(query, numbered.String())
	return numbered.String()
}

type postgresSession struct {
	db    *postgres
	ctx   context.Context
	conn  *pgx.Conn
	batch *pgx.Batch
}

func (s *postgresSession) flush() error {
	batch := s.batch
	s.batch = &pgx.Batch{}
	return s.conn.SendBatch(s.ctx, batch).Close()
}

func (s *postgresSession) exec(query string, args []any) error {
	s.batch.Queue(s.db.translate(query), args...)
	return nil
}

func (s *postgresSession) query(query string, args []any, each func(func(...any) error) bool) error {
	s.queueQuery(query, args, each)
	return s.flush()
}

func (s *postgresSession) queueQuery(query string, args []any, each func(func(...any) error) bool) {
	s.batch.Queue(s.db.translate(query), args...).Query(func(rows pgx.Rows) error {
		for rows.Next() && each(rows.Scan) {
		}
		return nil
	})
}

func (s *postgresSession) lockFeed() error {
	return s.exec(`SELECT pg_advisory_xact_lock_shared(?)`, []any{postgresDialect.FeedLock})
}

func postgresRefusedData(err error) bool {
	const dataException, limitExceeded = "22", "54"
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (strings.HasPrefix(refusal.Code, dataException) || strings.HasPrefix(refusal.Code, limitExceeded))
}
