package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/galateo-crawler/galateo/internal/home"
	"github.com/galateo-crawler/galateo/internal/node"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/web"
	"github.com/galateo-crawler/galateo/internal/web/public"
)

// servers are the worker's two HTTP ports.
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
			p, err := s.Profile(ctx)
			if err != nil {
				return profile.Profile{}, err
			}
			return *p, nil
		}, h.KeyFile))
	}
	if f.Console != "" {
		listener, err := net.Listen("tcp", f.Console)
		if err != nil {
			all.close()
			return nil, fmt.Errorf("--console: %w", err)
		}
		mux := http.NewServeMux()
		mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
		mux.HandleFunc("GET /readyz", all.ready)
		mux.Handle("GET /metrics", all.metrics.handler())
		all.serve("console", listener, mux)
	}
	return all, nil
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
