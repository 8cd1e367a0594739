package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"

	"github.com/galateo-crawler/galateo/internal/home"
	"github.com/galateo-crawler/galateo/internal/node"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/web"
	"github.com/galateo-crawler/galateo/internal/web/api"
	"github.com/galateo-crawler/galateo/internal/web/console"
	"github.com/galateo-crawler/galateo/internal/web/public"
)

// servers are the worker's HTTP ports.
type servers struct {
	running []*http.Server
	metrics *metrics
	// node is set once the worker has started.
	node   atomic.Pointer[node.Node]
	logger *slog.Logger
}

func (f *flags) listen(h home.Home, s *store.Store, logger *slog.Logger) (*servers, error) {
	all := &servers{metrics: newMetrics(s), logger: logger}
	if f.Listen != "" {
		listener, err := net.Listen("tcp", f.Listen)
		if err != nil {
			return nil, fmt.Errorf("--listen: %w", err)
		}
		all.serve("public pages", listener, public.Handler(func(ctx context.Context) (profile.Profile, error) {
			p, err := s.Settings.Profile(ctx)
			if err != nil {
				return profile.Profile{}, err
			}
			return *p, nil
		}, h.KeyFile))
	}
	if f.Console != "" {
		if err := all.serveConsole(f.Console, h, s); err != nil {
			all.close()
			return nil, fmt.Errorf("--console: %w", err)
		}
	}
	if f.API != "" {
		if err := all.serveAPI(f.API, s); err != nil {
			all.close()
			return nil, fmt.Errorf("--api: %w", err)
		}
	}
	return all, nil
}

func (s *servers) serveAPI(address string, db *store.Store) error {
	token := os.Getenv(api.TokenVariable)
	if token != "" && token == os.Getenv(console.TokenVariable) {
		return fmt.Errorf("%s must differ from %s, which lets its holder decide and erase", api.TokenVariable, console.TokenVariable)
	}
	handler, err := api.Handler(db, token, s.logger)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", web.OrLoopback(address))
	if err == nil {
		s.serve("API", listener, handler)
	}
	return err
}

// serveConsole also serves health and metrics, which need no login.
func (s *servers) serveConsole(address string, h home.Home, db *store.Store) error {
	options := console.Options{
		Store: db, TemporalUI: s.temporalUI, Namespace: client.DefaultNamespace, Token: os.Getenv(console.TokenVariable), Logger: s.logger,
	}
	if h.OutsideTemporal {
		temporal, err := envconfig.LoadDefaultClientOptions()
		if err != nil {
			return fmt.Errorf("the Temporal settings in the environment: %w", err)
		}
		options.Namespace = cmp.Or(temporal.Namespace, options.Namespace)
	}
	listener, err := console.Listen(address, options.Token)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", s.ready)
	mux.Handle("GET /metrics", s.metrics.handler())
	mux.Handle("/", console.Handler(options))
	s.serve("console", listener, mux)
	return nil
}

func (s *servers) temporalUI() string {
	if n := s.node.Load(); n != nil {
		return n.UIURL()
	}
	return ""
}

func (s *servers) serve(name string, listener net.Listener, handler http.Handler) {
	s.running = append(s.running, web.Serve(listener, handler))
	s.logger.Info("serving the "+name, "url", "http://"+listener.Addr().String())
}

// ready needs no login, so the cause goes to the log only.
func (s *servers) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
	defer cancel()
	n := s.node.Load()
	if n == nil {
		http.Error(w, "starting", http.StatusServiceUnavailable)
	} else if err := n.Ready(ctx); err != nil {
		s.logger.Warn("not ready", "why", err)
		http.Error(w, "not ready", http.StatusServiceUnavailable)
	} else {
		fmt.Fprintln(w, "ok")
	}
}

func (s *servers) close() {
	for _, server := range s.running {
		server.Close()
	}
}
