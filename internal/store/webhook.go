package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/webhook"
)

// Webhooks holds what each receiver has been told, and what it is still to hear.
type Webhooks struct{ *core }

const (
	lastChange = `(SELECT coalesce(max(id), 0) FROM changes)`
	lastNotice = `(SELECT coalesce(max(id), 0) FROM notices)`
)

// followWebhooks lets a profile's new webhooks begin with whatever happens next.
func followWebhooks(t *tx, p *profile.Profile) {
	ids := []string{""}
	for _, w := range p.Webhooks {
		ids = append(ids, w.ID())
		t.exec(`INSERT INTO webhooks (id, sent_change, sent_notice, due_change, due_notice)
			VALUES (?, `+lastChange+`, `+lastNotice+`, `+lastChange+`, `+lastNotice+`) ON CONFLICT DO NOTHING`, w.ID())
	}
	if t.exec(`DELETE FROM webhooks WHERE NOT id IN (?)`, ids); len(p.Webhooks) == 0 {
		t.exec(`DELETE FROM notices`)
	}
}

// Delivery is a webhook's next batch, as the store stands at Now.
type Delivery struct {
	webhook.Batch
	// Begun says that it has been tried before, and Failing that this went wrong.
	Begun, Failing bool
	Now            time.Time
}

// Next returns a webhook's next batch. Values are read afresh, so that none that has
// been withdrawn meanwhile is in it.
func (s Webhooks) Next(ctx context.Context, w profile.Webhook) (d Delivery, err error) {
	err = s.read(ctx, func(t *tx) {
		var from, due, end webhook.Position
		if !t.row(`SELECT sent_change, sent_notice, due_change, due_notice, `+lastChange+`, `+lastNotice+`, failing_since > 0 FROM webhooks WHERE id = ?`, w.ID())(
			&from.Change, &from.Notice, &due.Change, &due.Notice, &end.Change, &end.Notice, &d.Failing) {
			return
		}
		if end.Notice, d.Begun = max(end.Notice, from.Notice), due != from; d.Begun {
			end = due
		}
		kinds := w.Wanted()
		if d.Batch, d.Now = webhook.Gather(from, end, offerEvents(t, kinds, from, end), noticeEvents(t, kinds, from, end)), t.now(); d.Begun {
			d.To = due
		}
	})
	return d, err
}

func offerEvents(t *tx, kinds []string, from, end webhook.Position) (events []webhook.Event) {
	if !slices.ContainsFunc(kinds, func(kind string) bool { return strings.HasPrefix(kind, "offer.") }) {
		return nil
	}
	for scan := range t.rows(`SELECT id, at, kind, item, host, url, reason, old_value, new_value,
		EXISTS (SELECT 1 FROM shown_offers o WHERE o.id = c.item AND o.shown <> '')
		FROM shown_changes c WHERE id > ? AND id <= ? AND subject = 'offer' AND 'offer.' || kind IN (?) ORDER BY id`+limit(webhook.BatchSize),
		from.Change, end.Change, kinds) {
		var e webhook.Event
		var kind facts.ChangeKind
		var stands bool
		if scan(&e.Cursor, &e.At, &kind, &e.ID, &e.Host, &e.URL, &e.Reason, &e.Old, &e.New, &stands); !stands || kind == facts.Withdrawn {
			e.Old, e.New = nil, nil
		}
		e.Type = profile.EventKind("offer." + kind)
		events = append(events, e)
	}
	return events
}

// Begin fixes the batch's end before it is first sent. It returns false if the
// webhook has moved on meanwhile.
func (s Webhooks) Begin(ctx context.Context, id string, b webhook.Batch) (ok bool, err error) {
	err = s.write(ctx, func(t *tx) {
		ok = t.row(`UPDATE webhooks SET due_change = ?, due_notice = ? WHERE id = ? AND sent_change = ? AND sent_notice = ?
			AND due_change = sent_change AND due_notice = sent_notice RETURNING 1`, b.To.Change, b.To.Notice, id, b.From.Change, b.From.Notice)(new(int))
	})
	return ok, err
}

// Done moves a webhook past a batch: one that was begun, or an empty one.
func (s Webhooks) Done(ctx context.Context, id string, b webhook.Batch) error {
	return s.write(ctx, func(t *tx) {
		t.exec(`UPDATE webhooks SET sent_change = ?, sent_notice = ?, due_change = ?, due_notice = ?, failing_since = 0, last_error = ''
			WHERE id = ? AND sent_change = ? AND sent_notice = ? AND (due_change = ? AND due_notice = ? OR due_change = sent_change AND due_notice = sent_notice)`,
			b.To.Change, b.To.Notice, b.To.Change, b.To.Notice, id, b.From.Change, b.From.Notice, b.To.Change, b.To.Notice)
	})
}

// Fail records why a batch has not arrived.
func (s Webhooks) Fail(ctx context.Context, id, why string) error {
	return s.write(ctx, func(t *tx) {
		t.exec(`UPDATE webhooks SET failing_since = coalesce(nullif(failing_since, 0), ?), last_error = ? WHERE id = ?`, t.now(), why, id)
	})
}

// FailingWebhook is a receiver whose last message has not arrived.
type FailingWebhook struct {
	Label, Why string
	Since      time.Time
}

// Failing returns them, the one that has failed longest first.
func (s Webhooks) Failing(ctx context.Context) (failing []FailingWebhook, err error) {
	err = s.read(ctx, func(t *tx) {
		p := profileInForce(t)
		for scan := range t.rows(`SELECT id, last_error, failing_since FROM webhooks WHERE failing_since > 0 ORDER BY failing_since`) {
			var id string
			var f FailingWebhook
			scan(&id, &f.Why, &f.Since)
			w, _ := p.Webhook(id)
			f.Label = w.Label()
			failing = append(failing, f)
		}
	})
	return failing, err
}
