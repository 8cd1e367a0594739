package main

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
)

// metrics counts this worker's requests, and reads the rest from the store at
// each scrape. No label holds a host or a URL.
type metrics struct {
	store             *store.Store
	requests, skipped *prometheus.CounterVec
}

var (
	storeUp   = prometheus.NewDesc("galateo_store_up", "Whether the store answered this scrape.", nil, nil)
	attention = prometheus.NewDesc("galateo_attention", "What waits for a person, in the whole store.", []string{"what"}, nil)
)

func newMetrics(s *store.Store) *metrics {
	counter := func(name, help string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{"reason"})
	}
	return &metrics{s, counter("galateo_requests_total", "Requests that this worker sent, by outcome."),
		counter("galateo_not_requested_total", "Queued URLs that this worker did not request, by reason.")}
}

func (m *metrics) count(requested bool, outcome reason.Reason) {
	if requested {
		m.requests.WithLabelValues(string(outcome)).Inc()
	} else {
		m.skipped.WithLabelValues(string(outcome)).Inc()
	}
}

// Describe implements prometheus.Collector.
func (m *metrics) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- storeUp
	descriptions <- attention
}

// Collect implements prometheus.Collector.
func (m *metrics) Collect(values chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	a, err := app.NeedsAttention(ctx, m.store, "", "")
	if err != nil {
		values <- prometheus.MustNewConstMetric(storeUp, prometheus.GaugeValue, 0)
		return
	}
	values <- prometheus.MustNewConstMetric(storeUp, prometheus.GaugeValue, 1)
	lost := 0
	for _, loss := range a.LostOffers {
		lost += loss.Offers
	}
	for what, n := range map[string]int{
		"blocked_hosts": len(a.BlockedHosts), "paused_hosts": len(a.PausedHosts), "broken_pages": len(a.BrokenPages) + len(a.UnmatchedRules),
		"failed_hosts": len(a.FailedHosts), "held_offers": a.HeldOffers, "stale_offers": a.StaleOffers, "lost_offers": lost,
		"failing_webhooks": len(a.FailingWebhooks),
	} {
		values <- prometheus.MustNewConstMetric(attention, prometheus.GaugeValue, float64(n), what)
	}
}

func (m *metrics) handler() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m, m.requests, m.skipped, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 2})
}
