package store

import (
	"context"
	"time"

	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Admit is the gate's atomic step: it has the request judged by the opt-outs, its
// crawl and its host as they stand, then takes a lease and logs the attempt.
func (s Hosts) Admit(ctx context.Context, request politeness.Request) (lease *politeness.Lease, verdict politeness.Verdict, err error) {
	name := request.URL.Host()
	var host politeness.Host
	var sendBy, aliveUntil time.Time
	var mayBeOptedOut bool
	load := func(t *tx) {
		host, sendBy = politeness.Host{}, time.Now().Add(politeness.SendWindow)
		t.later(func(scan scanner) {
			var now time.Time
			scan(hostFields(&host, &now, &aliveUntil, &mayBeOptedOut)...)
			t.setNow(now)
		}, `SELECT `+hostColumns+`, {now}, (SELECT alive_until FROM crawls WHERE id = ? AND state = 'running'),
			EXISTS (SELECT 1 FROM opt_outs WHERE host IN (?)) FROM hosts WHERE host = ? FOR UPDATE`, request.Crawl, weburl.Domains(name), name)
	}
	err = s.run(ctx, &write{lane: permits, hosts: []string{name}, load: load, apply: func(t *tx) {
		if lease = nil; host.Name == "" {
			lockHost(t, name)
			load(t)
			t.flush()
		}
		var optOuts politeness.OptOuts
		if mayBeOptedOut {
			optOuts = optOutsOf(t, name)
		}
		if verdict = host.Judge(request, optOuts, aliveUntil.After(t.now()), t.now()); verdict == (politeness.Verdict{}) {
			lease = &politeness.Lease{Request: request, Before: host, At: t.now(), SendBy: sendBy}
			takeLease(t, *lease)
		}
	}})
	if err != nil {
		return nil, politeness.Verdict{}, err
	}
	return lease, verdict, nil
}

func takeLease(t *tx, lease politeness.Lease) {
	h := lease.Leased()
	if lease.Before.Lease != 0 {
		t.exec(`UPDATE log SET outcome = 'interrupted' WHERE host = ? AND at = ? AND outcome = 'sent'`, h.Name, lease.Before.LeasedAt())
	}
	t.exec(`UPDATE hosts SET version = ?, lease = ?, lease_by_worker = ?, last_end = ?, next_at = ?, next_why = ? WHERE host = ?`,
		h.Version, h.Lease, !lease.Check, h.LastEnd, h.NextAt, h.NextWhy, h.Name)
	t.insert(logTable, lease.At, h.Name, lease.Crawl, lease.Kind, lease.URL, true, reason.Sent, "", lease.Pace, h.CrawlDelay)
}

// Peek returns what would hold a request now, so that no connection is made for
// one that Admit would turn down.
func (s Hosts) Peek(ctx context.Context, request politeness.Request) (verdict politeness.Verdict, err error) {
	err = s.read(ctx, func(t *tx) {
		host, _ := loadHost(t, request.URL.Host(), "")
		verdict = host.Judge(request, optOutsOf(t, host.Name), true, t.now())
	})
	return verdict, err
}

// returnLease logs an answer that ended at the given time, and returns the host after it.
func returnLease(t *tx, before politeness.Host, lease politeness.Lease, answer politeness.Answer, ended time.Time) politeness.Host {
	h := before.Answered(lease, answer, ended)
	t.exec(`UPDATE log SET outcome = ?, detail = ?, status = ?, bytes = ?, ended_at = ?, requested = ?
		WHERE host = ? AND at = ? AND url = ? AND ended_at = 0 AND requested`,
		answer.Outcome, shorten(answer.Detail), answer.Status, answer.Size, ended, !answer.Unsent, h.Name, lease.At, lease.URL)
	t.exec(`UPDATE hosts SET version = ?, lease = ?, last_end = ?, next_at = ?, next_why = ?, throttles = ?, failures = ?,
		refusals = ?, cooldowns = ?, cooldown_until = ?, cooldown_why = ?, blocked = ? WHERE host = ?`,
		h.Version, h.Lease, h.LastEnd, h.NextAt, h.NextWhy, h.Throttles, h.Failures,
		h.Refusals, h.Cooldowns, h.CooldownUntil, h.CooldownWhy, h.Blocked, h.Name)
	if answer.Outcome == reason.Redirected {
		noteRedirect(t, lease, answer)
	}
	if answer.GaveUp() {
		t.exec(`UPDATE host_crawls SET gave_up = ? WHERE crawl = ? AND host = ?`, h.Refusal(t.now(), false).Reason, lease.Crawl, h.Name)
	}
	return h
}
