package results_test

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/galateo-crawler/galateo/internal/pgtest"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// A slow commit holds its numbers back, which is when a plain cursor could skip.
const dawdleAtCommit = `
CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(random() / 100); RETURN NULL; END';
CREATE CONSTRAINT TRIGGER dawdle AFTER INSERT ON changes INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION dawdle();
CREATE ROLE reader LOGIN;
GRANT SELECT ON current_records, current_offers, price_history, change_feed TO reader`

func TestARoleWithOnlyTheViewsSkipsNothingOnAReplica(t *testing.T) {
	t.Parallel()
	primary, err := pgtest.New()
	pgtest.Require(t, err)
	t.Cleanup(primary.Close)
	const writers, pages = 4, 25
	bots := make([]*bot, writers)
	for i := range bots { // each as a process of its own, so that they share no commit
		bots[i] = &bot{TB: t}
		bots[i].store, err = store.OpenPostgres(t.Context(), primary.URL("postgres"), true)
		require.NoError(t, err)
		t.Cleanup(bots[i].store.Close)
	}
	connect := func(url string) *bot {
		db, err := sql.Open("pgx", url)
		require.NoError(t, err)
		t.Cleanup(func() { db.Close() })
		return &bot{TB: t, sql: db}
	}
	_, err = connect(primary.URL("postgres")).sql.Exec(dawdleAtCommit)
	require.NoError(t, err)
	replica, err := primary.Replica()
	require.NoError(t, err)
	t.Cleanup(replica.Close)
	reader := connect(strings.Replace(replica.URL("postgres"), "postgres@", "reader@", 1))
	require.Equal(t, []string{"true 0"}, reader.query(`SELECT pg_is_in_recovery(), last_change()`))

	var group errgroup.Group
	for w, b := range bots {
		group.Go(func() (err error) {
			for p := 0; p < pages && err == nil; p++ {
				err = b.write(weburl.MustParse(fmt.Sprintf("https://h%d.example/%d", w, p)), 1)
			}
			return err
		})
	}
	seen, cursor := 0, "0"
	for deadline := time.Now().Add(time.Minute); reader.query(`SELECT count(*) FROM change_feed WHERE cursor <= ` + cursor)[0] != fmt.Sprint(writers*pages); {
		require.True(t, time.Now().Before(deadline), "the entries do not arrive")
		for _, cursor = range reader.query(`SELECT cursor FROM change_feed WHERE cursor > ` + cursor + ` ORDER BY cursor`) {
			seen++
		}
	}
	require.NoError(t, group.Wait())
	require.Equal(t, writers*pages, seen)
	require.Equal(t, []string{cursor}, reader.query(`SELECT last_change()`))
}
