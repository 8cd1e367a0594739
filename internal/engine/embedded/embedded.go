// Package embedded runs a Temporal server and its UI inside this process, on
// loopback, with their state in one SQLite file. It is slow to link, so few
// packages import it.
package embedded

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/server/common/authorization"
	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/headers"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/metrics"
	sqliteplugin "go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	"go.temporal.io/server/common/primitives"
	schema "go.temporal.io/server/schema/sqlite"
	"go.temporal.io/server/temporal"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/galateo-crawler/galateo/internal/engine"
)

const (
	loopback    = "127.0.0.1"
	clusterName = "active"
	ackInterval = 2 * time.Second
	// taskWorkers share one SQLite connection; the default of 512 only adds stacks.
	taskWorkers = 32
)

// settings fit the server to one process that has its cores to share.
var settings = dynamicconfig.StaticClient{
	dynamicconfig.MatchingNumTaskqueueReadPartitions.Key():  1,
	dynamicconfig.MatchingNumTaskqueueWritePartitions.Key(): 1,
	// Otherwise no timer fires sooner than after a second.
	dynamicconfig.TimerProcessorMaxTimeShift.Key(): 200 * time.Millisecond,
	// Finished tasks are kept until then, which with many hosts costs time and memory.
	dynamicconfig.TimerProcessorUpdateAckInterval.Key():              ackInterval,
	dynamicconfig.TransferProcessorUpdateAckInterval.Key():           ackInterval,
	dynamicconfig.VisibilityProcessorUpdateAckInterval.Key():         ackInterval,
	dynamicconfig.TimerProcessorSchedulerWorkerCount.Key():           taskWorkers,
	dynamicconfig.TransferProcessorSchedulerWorkerCount.Key():        taskWorkers,
	dynamicconfig.VisibilityProcessorSchedulerWorkerCount.Key():      taskWorkers,
	dynamicconfig.EnableActivityEagerExecution.Key():                 true,
	dynamicconfig.HistoryCacheHostLevelMaxSize.Key():                 1500,
	dynamicconfig.EventsHostLevelCacheMaxSizeBytes.Key():             8 << 20,
	dynamicconfig.TaskQueueScannerEnabled.Key():                      false,
	dynamicconfig.HistoryScannerEnabled.Key():                        false,
	dynamicconfig.ForceSearchAttributesCacheRefreshOnRead.Key():      false,
	dynamicconfig.FrontendShutdownDrainDuration.Key():                time.Duration(0),
	dynamicconfig.FrontendShutdownFailHealthCheckDuration.Key():      time.Duration(0),
	dynamicconfig.FrontendMaxNamespaceVisibilityRPSPerInstance.Key(): 100,
}

// Server is a running Temporal with its UI.
type Server struct {
	Ports
	server temporal.Server
	ui     *http.Server
}

// Start starts the server with its state in dir, which the caller has locked.
// The state is disposable: that of another store or server version is dropped.
func Start(dir, storeID string) (*Server, error) {
	ports, internal, err := choosePorts(dir)
	if err != nil {
		return nil, err
	}
	database, err := prepareDatabase(filepath.Join(dir, "temporal"), storeID+"-"+headers.ServerVersion+".db")
	if err != nil {
		return nil, fmt.Errorf("prepare Temporal's state: %w", err)
	}
	services, hosts := map[string]config.Service{}, map[primitives.ServiceName]static.Hosts{}
	names := []primitives.ServiceName{primitives.FrontendService, primitives.HistoryService, primitives.MatchingService, primitives.WorkerService}
	for i, port := range append([]int{ports.Temporal}, internal...) {
		services[string(names[i])] = config.Service{RPC: config.RPC{GRPCPort: port, BindOnIP: loopback}}
		hosts[names[i]] = static.SingleLocalHost(address(port))
	}
	s := &Server{Ports: ports}
	s.server, err = temporal.NewServer(
		temporal.WithConfig(serverConfig(database, services, ports.Address())),
		temporal.ForServices(temporal.DefaultServices),
		temporal.WithStaticHosts(hosts),
		temporal.WithLogger(log.NewNoopLogger()),
		temporal.WithCustomMetricsHandler(metrics.NoopMetricsHandler),
		temporal.WithAuthorizer(authorization.NewNoopAuthorizer()),
		temporal.WithClaimMapper(func(*config.Config) authorization.ClaimMapper { return authorization.NewNoopClaimMapper() }),
		temporal.WithDynamicConfigClient(settings),
	)
	if err == nil {
		err = s.server.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start the embedded Temporal (its state in %s may be deleted): %w", filepath.Join(dir, "temporal"), err)
	}
	if s.ui, err = serveUI(ports); err != nil {
		return nil, fmt.Errorf("start the Temporal UI: %w", err)
	}
	return s, nil
}

// Stop stops the UI and the server.
func (s *Server) Stop() {
	s.ui.Close()
	_ = s.server.Stop() // what it has not written is rebuilt from the store
}

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

func sqliteConfig(path string, attributes map[string]string) *config.SQL {
	attributes["mode"] = "rwc"
	return &config.SQL{PluginName: sqliteplugin.PluginName, DatabaseName: (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath(), ConnectAttributes: attributes}
}

// prepareDatabase creates the file under another name first, so that a kill
// leaves no half-made schema.
func prepareDatabase(dir, name string) (*config.SQL, error) {
	path := filepath.Join(dir, name)
	// A commit survives the death of the process. A power cut may lose the last
	// ones, which the store makes up for.
	database := sqliteConfig(path, map[string]string{"journal_mode": "wal", "synchronous": "normal", "cache_size": "-16384"})
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return database, err
	}
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o700)); err != nil {
		return nil, err
	}
	draft := sqliteConfig(path+".new", map[string]string{"journal_mode": "memory", "synchronous": "off"})
	namespace, err := schema.NewNamespaceConfig(clusterName, client.DefaultNamespace, false, engine.SearchAttributes)
	if err != nil {
		return nil, err
	}
	namespace.Detail.Config.Retention = durationpb.New(3 * 24 * time.Hour)
	if err := schema.SetupSchema(draft); err != nil {
		return nil, err
	}
	if err := schema.CreateNamespaces(draft, namespace); err != nil {
		return nil, err
	}
	return database, os.Rename(path+".new", path)
}

func serverConfig(database *config.SQL, services map[string]config.Service, frontend string) *config.Config {
	const store = "sqlite"
	return &config.Config{
		Global: config.Global{Membership: config.Membership{BroadcastAddress: loopback}},
		Persistence: config.Persistence{
			DefaultStore: store, VisibilityStore: store, NumHistoryShards: 1,
			DataStores: map[string]config.DataStore{store: {SQL: database}},
		},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: 10, MasterClusterName: clusterName, CurrentClusterName: clusterName,
			ClusterInformation: map[string]cluster.ClusterInformation{
				clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: frontend},
			},
		},
		DCRedirectionPolicy: config.DCRedirectionPolicy{Policy: "noop"},
		Services:            services,
		PublicClient:        config.PublicClient{HostPort: frontend},
	}
}
