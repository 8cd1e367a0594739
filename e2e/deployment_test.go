package e2e

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/galateo-crawler/galateo/internal/pgtest"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

func TestProcessesThatStartTogetherMigrateOnce(t *testing.T) {
	onBothStores(t, func(t *testing.T, b *bot) {
		var commands []*process
		for i := range 5 {
			commands = append(commands, b.start("starter", optOutArgs(fmt.Sprintf("park%d.example", i), "--init")...))
		}
		for _, command := range commands {
			require.Zero(t, command.wait())
		}
		require.Len(t, b.run("optout", "list").rows(), 5)

		_, err := b.database().Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)`)
		require.NoError(t, err)
		for _, older := range []*process{b.start("worker"), b.start("starter", "status")} {
			require.Equal(t, 1, older.wait())
			require.Contains(t, older.stderr.String(), "upgrade the program")
		}
	})
}

func TestANamespaceServesOneStoreAndLogsHoldNoSecret(t *testing.T) {
	t.Parallel()
	temporal, site := newOutsideTemporal(t), testsite.New(t)
	withPassword := func(url string) string { return strings.Replace(url, "postgres@", "postgres:hunter2@", 1) }
	b := temporal.bot(withPassword(pgtest.Database(t)))
	site.Serve("/", testsite.Page("Home"))
	all := []*process{b.worker("--log-level", "debug")}

	stranger := temporal.bot(withPassword(pgtest.Database(t)))
	for _, p := range []*process{stranger.start("worker"), stranger.start("starter", crawlArgs(site.URL("/"))...)} {
		require.Equal(t, 1, p.wait())
		require.Contains(t, p.stderr.String(), "works for another store")
		all = append(all, p)
	}
	require.Empty(t, site.Log())

	all = append(all, b.run(crawlArgs(site.URL("/"))...), b.run(optOutArgs(site.Host)...))
	closed := fmt.Sprint("127.0.0.1:", pgtest.FreePort())
	for _, url := range []string{"postgres://bot:hunter2@" + closed + "/bot", "postgres://bot:hunter2@" + closed + "x/bot", "postgres://" + closed + "/bot?password=hunter2"} {
		p := temporal.bot(url).start("worker")
		require.Equal(t, 1, p.wait())
		all = append(all, p)
	}
	for _, p := range all {
		require.NotContains(t, p.stdout.String()+p.stderr.String(), "hunter2")
	}
}

func TestTemporalCloudSettingsReachATLSServer(t *testing.T) {
	t.Parallel()
	calls := make(chan http.Header, 100)
	cloud := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case calls <- r.Header:
		default:
		}
		w.Header().Set("Content-Type", "application/grpc")
		w.Header().Set("Grpc-Status", "7")
		w.Header().Set("Grpc-Message", "the key is not known")
	}))
	cloud.EnableHTTP2, cloud.TLS = true, &tls.Config{MinVersion: tls.VersionTLS12}
	cloud.StartTLS()
	defer cloud.Close()
	b := newBot(t).with("TEMPORAL_ADDRESS="+cloud.Listener.Addr().String(), "TEMPORAL_NAMESPACE=bot.account", "TEMPORAL_API_KEY=hunter2")

	distrustful := b.start("worker")
	require.Equal(t, 1, distrustful.wait())
	require.Contains(t, distrustful.stderr.String(), "certificate")
	require.Empty(t, calls)

	authority := b.file("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cloud.Certificate().Raw})))
	worker := b.with("TEMPORAL_TLS_SERVER_CA_CERT_PATH="+authority).start("worker", "--log-level", "debug")
	require.Equal(t, 1, worker.wait())
	require.NotEmpty(t, calls)
	require.Equal(t, "Bearer hunter2", (<-calls).Get("Authorization"))
	require.Contains(t, worker.stderr.String(), "the key is not known")
	require.NotContains(t, distrustful.stderr.String()+worker.stderr.String(), "hunter2")
}

func TestANewNamespaceIsPreparedAndALostWakeMadeUpFor(t *testing.T) {
	t.Parallel()
	temporal, site := newOutsideTemporal(t), endlessSite(t)
	b := temporal.bot(pgtest.Database(t)).with("TEMPORAL_NAMESPACE=fresh")
	absent := b.start("worker")
	require.Equal(t, 1, absent.wait())
	require.Contains(t, absent.stderr.String(), `the namespace "fresh"`)

	// It lacks the search attributes, without which no host's workflow starts.
	_, err := temporal.WorkflowService().RegisterNamespace(t.Context(),
		&workflowservice.RegisterNamespaceRequest{Namespace: "fresh", WorkflowExecutionRetentionPeriod: durationpb.New(24 * time.Hour)})
	require.NoError(t, err)
	var worker *process
	eventually(t, "the server's caches know the namespace", func() bool {
		if worker == nil || worker.hasExited() {
			time.Sleep(time.Second)
			worker = b.start("worker")
		}
		return strings.Contains(worker.stderr.String(), "worker started")
	})
	b.run(endlessCrawl(site, "--detach")...)
	awaitRequests(t, site, 3)

	b.run("pause", site.Host)
	time.Sleep(2 * time.Second)
	_, err = b.database().Exec(`UPDATE hosts SET paused = ''`)
	require.NoError(t, err)
	awaitRequests(t, site, 3)
}
