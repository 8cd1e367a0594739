package store

import (
	"context"
	"errors"
	"fmt"
	"net"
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

// postgres commits the two writes that each request takes in batches, and gives
// any other a transaction of its own.
type postgres struct {
	pool       *pgxpool.Pool
	queues     map[lane]*writeQueue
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
	exists, pooled, err := probe(ctx, conn)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the database %s: %w", name, rootCause(err))
	}
	if pooled && !strings.Contains(url, "default_query_exec_mode") {
		// The next transaction may get a server that lacks this one's named statements.
		conn.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	if !exists && !create {
		return nil, fmt.Errorf("store %s: %w", name, ErrNoStore)
	}
	var pool *pgxpool.Pool
	if err = migratePostgres(ctx, conn); err == nil {
		pool, err = pgxpool.NewWithConfig(ctx, config)
	}
	if err != nil {
		return nil, fmt.Errorf("store %s: %w", name, err)
	}
	db := &postgres{pool: pool}
	db.queues = map[lane]*writeQueue{permits: newWriteQueue(db.commitGroup), commits: newWriteQueue(db.commitGroup)}
	return open(ctx, db, name)
}

// probe reports whether the database holds a store, and whether a pooler stands
// before it: one tells each client a process ID of its own making.
func probe(ctx context.Context, config *pgx.ConnConfig) (exists, pooled bool, err error) {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return false, false, err
	}
	defer conn.Close(ctx)
	var server uint32
	err = conn.QueryRow(ctx, `SELECT to_regclass('opt_outs') IS NOT NULL, pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&exists, &server)
	return exists, server != conn.PgConn().PID(), err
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
	// taken around it. It is a transaction's, since a pooler's sessions are shared.
	locking, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer locking.Rollback() //nolint:errcheck // closing the connection frees the lock too
	if _, err := locking.ExecContext(ctx, `SELECT set_config('idle_in_transaction_session_timeout', '0', TRUE), pg_advisory_xact_lock($1)`, lock.DefaultLockID); err != nil {
		return err
	}
	return migrate(ctx, db, goose.DialectPostgres, postgresDialect)
}

func (db *postgres) close() {
	for _, queue := range db.queues {
		queue.close()
	}
	db.pool.Close()
}

// postgresCode returns an error's SQLSTATE, or "".
func postgresCode(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return ""
}

const deadlock, uniqueViolation = "40P01", "23505"

func postgresRefusedData(err error) bool {
	const dataException, limitExceeded = "22", "54"
	code := postgresCode(err)
	return strings.HasPrefix(code, dataException) || strings.HasPrefix(code, limitExceeded) || code == uniqueViolation
}
