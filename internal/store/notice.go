package store

import (
	"context"
	"maps"
	"slices"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/entity"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/webhook"
)

// Notice is something that needs a person. It is news once for each Fingerprint, and
// again if it comes back after it was settled.
type Notice struct {
	Kind profile.EventKind
	// Item is the ID of the offer or entity, if it is about one.
	Item, Host, URL, Reason string
	Fingerprint             string
}

// The keys of notices begin with one of these.
const attentionKey, entityKey = "a", "e"

func (n Notice) key() string {
	return attentionKey + digest.Of(string(n.Kind), n.Item, n.Host, n.URL, n.Fingerprint)
}

var noticeTable = &table{name: "notices", columns: "key, fingerprint, at, kind, item, host, url, reason", last: true}

// OfferNotices returns the offers that are held, or newly stale.
func (s Webhooks) OfferNotices(ctx context.Context) (notices []Notice, err error) {
	err = s.read(ctx, func(t *tx) {
		ask := func(kind profile.EventKind, rest string, args ...any) {
			for scan := range t.rows(`SELECT id, host, url, `+rest+` ORDER BY page, position`, args...) {
				n := Notice{Kind: kind}
				scan(&n.Item, &n.Host, &n.URL, &n.Reason, &n.Fingerprint)
				notices = append(notices, n)
			}
		}
		ask(profile.HeldOffer, `held_reason, held_fingerprint FROM shown_offers WHERE held_reason <> '' AND held_reason <> 'rejected'`)
		ask(profile.StaleOffer, `CASE WHEN stale_at = valid_until THEN 'expired' ELSE 'unconfirmed' END, shown_fingerprint FROM shown_offers
			WHERE shown <> '' AND held_reason <> 'rejected' AND stale_at <= ? AND dismissed_at < stale_at`, t.now())
	})
	return notices, err
}

// SetNotices makes these all that needs a person. The new ones become events.
func (s Webhooks) SetNotices(ctx context.Context, notices []Notice) error {
	settled := map[string]bool{}
	err := s.read(ctx, func(t *tx) {
		for _, key := range column[string](t, `SELECT key FROM notices WHERE key < ?`, entityKey) {
			settled[key] = true
		}
	})
	seen := map[string]bool{}
	notices = slices.DeleteFunc(notices, func(n Notice) bool {
		key := n.key()
		known := settled[key] || seen[key]
		delete(settled, key)
		seen[key] = true
		return known
	})
	steps := steps{size: sweepRows, run: func(fn func(*tx)) error { return s.write(ctx, fn) }}
	if err != nil || len(settled)+len(notices) == 0 {
		return err
	}
	for keys := range slices.Chunk(slices.Collect(maps.Keys(settled)), sweepRows) {
		steps.add(len(keys), func(t *tx) { t.exec(`DELETE FROM notices WHERE key IN (?)`, keys) })
	}
	for _, n := range notices {
		steps.add(1, func(t *tx) { // another process may have been quicker
			t.exec(noticeTable.insertOne()+` ON CONFLICT DO NOTHING`, n.key(), "", t.now(), n.Kind, n.Item, n.Host, n.URL, n.Reason)
		})
	}
	return steps.finish()
}

// noteEntities replaces the notices of entities that are about to be written, or to go.
// existed says whether one was there before.
func noteEntities(t *tx, written []entity.Built, gone []string, existed func(id string) bool) {
	p := profileInForce(t)
	if len(p.Webhooks) == 0 {
		return
	}
	var keys, replaced []string
	fingerprints, unwatched := map[string]string{}, webhook.Unwatched(p)
	for _, b := range written {
		if b.TypeList() != "" {
			keys, fingerprints[entityKey+b.ID] = append(keys, entityKey+b.ID), webhook.Fingerprint(b, unwatched)
		}
	}
	// An address or the like has no types, and was never told of.
	for _, id := range column[string](t, `SELECT id FROM entities WHERE id IN (?) AND types <> '' ORDER BY id`, gone) {
		keys = append(keys, entityKey+id)
	}
	told, unannounced := map[string]string{}, map[string]bool{}
	for scan := range t.rows(`SELECT key, fingerprint, kind = ? AND id > (SELECT coalesce(min(sent_notice), 0) FROM webhooks) FROM notices WHERE key IN (?)`, profile.EntityAdded, keys) {
		var key, fingerprint string
		var waits bool
		scan(&key, &fingerprint, &waits)
		told[key], unannounced[key] = fingerprint, waits
	}
	for _, key := range keys {
		if fingerprints[key] == "" || fingerprints[key] != told[key] {
			replaced = append(replaced, key)
		}
	}
	t.exec(`DELETE FROM notices WHERE key IN (?)`, replaced)
	for _, key := range replaced {
		id, kind := key[len(entityKey):], profile.EntityChanged
		if fingerprints[key] == "" {
			kind = profile.EntityWithdrawn
		} else if unannounced[key] || !existed(id) {
			kind = profile.EntityAdded
		}
		t.insert(noticeTable, key, fingerprints[key], t.now(), kind, id, "", "", "")
	}
}

// noticeEvents leaves out what has been settled or withdrawn since it was noted.
func noticeEvents(t *tx, kinds []string, from, end webhook.Position) (events []webhook.Event) {
	for scan := range t.rows(`SELECT n.id, n.at, n.kind, n.item, n.host, n.url, n.reason, `+visibleName+`,
		coalesce(CASE WHEN n.kind = ? THEN o.held ELSE o.shown END, '')
		FROM notices n LEFT JOIN entities e ON e.id = n.item AND NOT n.kind IN (?)
		LEFT JOIN offers o ON o.id = n.item AND n.kind IN (?) AND EXISTS (SELECT 1 FROM shown_offers WHERE id = n.item)
		WHERE n.id > ? AND n.id <= ? AND n.kind IN (?) AND CASE n.kind WHEN ? THEN o.held_reason NOT IN ('', 'rejected') WHEN ? THEN o.shown <> '' ELSE TRUE END
		AND NOT EXISTS (SELECT 1 FROM hidden WHERE key IN (n.host, n.url)) ORDER BY n.id`+limit(webhook.BatchSize),
		profile.HeldOffer, offerNotices, offerNotices, from.Notice, end.Notice, kinds, profile.HeldOffer, profile.StaleOffer) {
		var e webhook.Event
		scan(&e.Notice, &e.At, &e.Type, &e.ID, &e.Host, &e.URL, &e.Reason, &e.Name, &e.New)
		events = append(events, e)
	}
	return events
}

var offerNotices = []string{string(profile.HeldOffer), string(profile.StaleOffer)}

// prune deletes the notices of entities that are gone, once all have heard of that.
func (s Webhooks) prune(ctx context.Context) error {
	return s.deleteAll(ctx, `DELETE FROM notices WHERE id IN (SELECT id FROM notices WHERE kind = ?
		AND id <= (SELECT min(sent_notice) FROM webhooks)`+limit(pruneChunk)+`) RETURNING 1`, profile.EntityWithdrawn)
}
