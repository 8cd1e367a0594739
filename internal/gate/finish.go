package gate

import (
	"context"
	"fmt"
	"time"

	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
)

const (
	// finishTime is how long an answer waits for a store that is restarting.
	finishTime  = 10 * time.Second
	finishRetry = 250 * time.Millisecond
	// maxUnsent is how many permits in a row may run out before that is an error.
	maxUnsent = 5
	// maxOutdated is how often an answer is decided on anew before it counts as unstorable.
	maxOutdated = 20
)

// Finish puts a capture on record, frees its host, and commits with it what decide
// returns. decide is called again if the store was down, if the facts that it
// loaded have changed, or, with Unstorable set, if the store refuses the commit.
// A capture without a Lease stands for an answer that is on record already.
func (s *Session) Finish(ctx context.Context, capture *Capture, decide func(context.Context) (store.Commit, error)) (store.Receipt, error) {
	capture.Release()
	// An answer is recorded even when the asker has been cancelled.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), politeness.ResponseTime)
	defer cancel()
	host, giveUp := s.Host, time.Now().Add(finishTime)
	if capture.Lease != nil {
		host = capture.Lease.Leased()
	}
	for outdated := 0; ; {
		commit, err := decide(ctx)
		var receipt store.Receipt
		if commit.Host, commit.Lease, commit.Answer = host, capture.Lease, capture.Answer; err == nil {
			receipt, err = s.gate.store.Commit(ctx, commit)
		}
		switch {
		case err == nil && !receipt.Outdated:
			return s.finished(capture, receipt), nil
		case err == nil && outdated < maxOutdated:
			host, outdated = receipt.Host, outdated+1
		case !capture.Unstorable && (err == nil || store.IsAboutData(err)):
			capture.Outcome, capture.Detail, capture.Unstorable = reason.Unreadable, "the store did not take it", true
		case capture.Lease != nil && capture.Length() > 0 && err != nil:
			return store.Receipt{Stale: true}, s.gate.recordLater(ctx, capture.Lease, capture.Answer, err)
		case time.Now().After(giveUp):
			return store.Receipt{Stale: true}, err
		default:
			time.Sleep(finishRetry)
		}
	}
}

func (s *Session) finished(capture *Capture, receipt store.Receipt) store.Receipt {
	if capture.Lease != nil {
		s.gate.Count(!capture.Unsent, capture.Outcome)
		s.Requests++
		if _, isRuleFile := ruleFiles[capture.Lease.Kind]; !isRuleFile {
			s.Fetches++
		}
	}
	if receipt.Host.Name != s.Host.Name {
		receipt.Stale = true // a rule file's hop abroad may have changed this host's Crawl-delay
		return receipt
	}
	if s.update(receipt); capture.GaveUp() {
		s.GaveUp = receipt.Host.Refusal(receipt.Now, false).Reason
	}
	return receipt
}

func (s *Session) update(receipt store.Receipt) {
	if !receipt.Stale && s.Host.Version != politeness.AnyVersion {
		s.Host = receipt.Host
	}
	s.Now, s.readAt = receipt.Now, time.Now()
}

// Commit stores what was decided without a request, unless the host's work has changed.
func (s *Session) Commit(ctx context.Context, commit store.Commit) (store.Receipt, error) {
	commit.Host = s.Host
	receipt, err := s.gate.store.Commit(ctx, commit)
	if err == nil {
		s.update(receipt)
	}
	return receipt, err
}

// finishUnanswered fails once the store is too slow for anything to be sent.
func (s *Session) finishUnanswered(ctx context.Context, capture *Capture) error {
	_, err := s.Finish(ctx, capture, func(context.Context) (store.Commit, error) { return store.Commit{}, nil })
	if err != nil || capture.Outcome != reason.NotSent {
		return err
	}
	unsent, err := s.gate.store.Log.Unsent(ctx, capture.Lease.URL.Host(), maxUnsent)
	if unsent == maxUnsent {
		return fmt.Errorf("the store is too slow: %d permits in a row took over %s, so nothing was sent", maxUnsent, politeness.SendWindow)
	}
	return err
}
