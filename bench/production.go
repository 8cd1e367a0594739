package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	sdklog "go.temporal.io/sdk/log"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/galateo-crawler/galateo/internal/pgtest"
)

// raceInProduction runs the race in docker-compose.yml's shape, as plain
// processes: PostgreSQL, Temporal's own server on it, a worker and the starter.
// It counts the CPU of all four from the starter's start to its end.
func (b *bench) raceInProduction(f *farm, seeds string, flags []string) (s sample, err error) {
	if err := errors.Join(build("worker", ".", "./worker"), build("temporal-server", ".", "go.temporal.io/server/cmd/server"),
		build("temporal-sql-tool", ".", "go.temporal.io/server/cmd/tools/sql")); err != nil {
		return s, err
	}
	database, err := pgtest.New()
	if err != nil {
		return s, err
	}
	defer database.Close()
	if err := setUpDatabases(database); err != nil {
		return s, err
	}
	ctx, stop := context.WithTimeout(context.Background(), runLimit)
	var servers []*exec.Cmd
	defer func() {
		stop()
		for _, cmd := range servers {
			_ = cmd.Wait() // killed
		}
	}()
	serve := func(j job, ready func() error) error {
		cmd := j.command(ctx)
		if err := cmd.Start(); err != nil {
			return err
		}
		servers = append(servers, cmd)
		return retry(ready)
	}
	port, console := pgtest.FreePort(), fmt.Sprintf("127.0.0.1:%d", pgtest.FreePort())
	address := fmt.Sprintf("127.0.0.1:%d", port)
	if err := serve(temporalJob(database.Port, port), func() error { return createNamespace(ctx, address) }); err != nil {
		return s, fmt.Errorf("start Temporal: %w", err)
	}
	crawl := crawlJob(b.newHome(), seeds, flags...)
	crawl.env = []string{"TEMPORAL_ADDRESS=" + address, "GALATEO_DATABASE_URL=" + strings.Replace(database.URL("galateo"), "postgres@", "galateo@", 1)}
	if err := serve(job{program: "worker", home: crawl.home, env: crawl.env, args: []string{"--console", console}}, func() error { return isReady(console) }); err != nil {
		return s, fmt.Errorf("start the worker: %w", err)
	}
	cpu := func() []time.Duration {
		return []time.Duration{cpuOf(database.Process.Process.Pid), cpuOf(servers[0].Process.Pid), cpuOf(servers[1].Process.Pid)}
	}
	before := cpu()
	s, err = b.measure(crawl, f)
	s.split = fmt.Sprintf("starter %.1f s", s.cpu.Seconds())
	for i, after := range cpu() {
		s.cpu += after - before[i]
		s.split += fmt.Sprintf(", %s %.1f s", []string{"PostgreSQL", "Temporal", "worker"}[i], (after - before[i]).Seconds())
	}
	s.peakMB = peakMB(servers[1].Process.Pid)
	return s, err
}

// setUpDatabases runs the deployment's own scripts.
func setUpDatabases(database *pgtest.Server) error {
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "go.temporal.io/server").Output()
	if err != nil {
		return err
	}
	for _, cmd := range []*exec.Cmd{
		exec.Command("psql", "-v", "ON_ERROR_STOP=1", "-f", "deploy/databases.sql", database.URL("postgres")),
		exec.Command("sh", "deploy/temporal-schema.sh"),
	} {
		cmd.Env = append(os.Environ(), "TEMPORAL_DB_PASSWORD=bench", "GALATEO_DB_PASSWORD=bench", "SQL_PASSWORD=bench", "SQL_HOST=127.0.0.1",
			fmt.Sprint("SQL_PORT=", database.Port), "PATH="+binary("")+":"+os.Getenv("PATH"),
			"TEMPORAL_SCHEMAS="+filepath.Join(strings.TrimSpace(string(module)), "schema", "postgresql", "v12"))
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%v: %w\n%s", cmd.Args, err, out)
		}
	}
	return nil
}

func temporalJob(databasePort, port int) job {
	j := job{program: "temporal-server", args: []string{"start"}, env: []string{
		"DB=postgres12", fmt.Sprint("DB_PORT=", databasePort), "POSTGRES_SEEDS=127.0.0.1", "POSTGRES_USER=temporal", "POSTGRES_PWD=bench",
		"BIND_ON_IP=127.0.0.1", "DYNAMIC_CONFIG_FILE_PATH=deploy/temporal-settings.yaml", "LOG_LEVEL=warn", fmt.Sprint("FRONTEND_GRPC_PORT=", port),
	}}
	for _, name := range strings.Fields("FRONTEND_HTTP FRONTEND_MEMBERSHIP HISTORY_GRPC HISTORY_MEMBERSHIP MATCHING_GRPC MATCHING_MEMBERSHIP WORKER_GRPC WORKER_MEMBERSHIP") {
		j.env = append(j.env, fmt.Sprintf("%s_PORT=%d", name, pgtest.FreePort()))
	}
	return j
}

func createNamespace(ctx context.Context, address string) error {
	c, err := client.DialContext(ctx, client.Options{HostPort: address, Logger: sdklog.NewStructuredLogger(slog.New(slog.DiscardHandler))})
	if err != nil {
		return err
	}
	defer c.Close()
	_, created := c.WorkflowService().RegisterNamespace(ctx, &workflowservice.RegisterNamespaceRequest{
		Namespace: client.DefaultNamespace, WorkflowExecutionRetentionPeriod: durationpb.New(24 * time.Hour),
	})
	if _, err = c.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{PageSize: 1}); err != nil {
		return errors.Join(err, created)
	}
	return nil
}

func isReady(address string) error {
	response, err := http.Get("http://" + address + "/readyz")
	if err != nil {
		return err
	}
	if response.Body.Close(); response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return nil
}

func retry(try func() error) error {
	err := try()
	for deadline := time.Now().Add(time.Minute); err != nil && time.Now().Before(deadline); err = try() {
		time.Sleep(300 * time.Millisecond)
	}
	return err
}
