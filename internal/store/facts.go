package store

import (
	"context"
	"maps"
	"slices"

	"github.com/galateo-crawler/galateo/internal/facts"
)

// Facts loads what a reading is compared with.
type Facts struct{ *core }

const factColumns = `f.id, f.page, p.host, p.url, f.name, f.position, f.rule, coalesce(nullif(f.frozen_at, 0), p.checked_at), f.frozen_at > 0,
	f.missing, f.withdrawn_at, f.withdrawn_why`

func factFields(f *facts.Fact, more ...any) []any {
	return append([]any{&f.ID, &f.Page, &f.Host, &f.URL, &f.Name, &f.Position, &f.Rule, &f.ConfirmedAt, &f.Frozen,
		&f.Missing, &f.WithdrawnAt, &f.WithdrawnWhy}, more...)
}

const (
	recordColumns = `types, syntax, credit, digest, data`
	offerColumns  = `traits, rule_fingerprint, shown, shown_fingerprint, verified_by, verified_at, valid_from, valid_until, baseline,
		held, held_fingerprint, held_reason, held_at, rejected, dismissed_at, lost, rivals, standing`
)

func offerFields(o *facts.Offer) []any {
	return []any{&o.Traits, &o.RuleFingerprint, &o.Shown, &o.ShownFingerprint, &o.VerifiedBy, &o.VerifiedAt, &o.ValidFrom, &o.ValidUntil, &o.Baseline,
		&o.Held, &o.HeldFingerprint, &o.HeldReason, &o.HeldAt, &o.Rejected, &o.DismissedAt, &o.Lost, &o.Rivals, &o.Standing}
}

func askRecords(t *tx, into *[]facts.Record, condition string, args ...any) {
	t.later(func(scan scanner) {
		var r facts.Record
		scan(factFields(&r.Fact, &r.Types, &r.Syntax, &r.Credit, &r.Digest, &r.Data)...)
		*into = append(*into, r)
	}, `SELECT `+factColumns+`, `+recordColumns+` FROM pages p JOIN records f ON f.page = p.key WHERE `+condition, args...)
}

func askOffers(t *tx, into *[]facts.Offer, condition string, args ...any) {
	t.later(func(scan scanner) {
		var o facts.Offer
		scan(factFields(&o.Fact, offerFields(&o)...)...)
		*into = append(*into, o)
	}, `SELECT `+factColumns+`, `+offerColumns+` FROM pages p JOIN offers f ON f.page = p.key WHERE `+condition, args...)
}

// Load returns what a reading needs, the page's own facts first.
func (s Facts) Load(ctx context.Context, r facts.Reading) (stored facts.Stored, err error) {
	needs, page := r.Needs(), r.Next
	if !needs.Own && !needs.Relatives && len(needs.Movers)+len(needs.Rules) == 0 {
		return stored, nil
	}
	stored.Moving, stored.Approved = map[string]bool{}, map[string]bool{}
	err = s.read(ctx, func(t *tx) {
		if needs.Own {
			askFacts(t, &stored, `p.key = ?`, page.Key)
			askTwins(t, &stored.Twins, r.TwinQuery())
		}
		if needs.Relatives {
			askPages(t, func(p facts.Page) { stored.Relatives = append(stored.Relatives, p) },
				`key IN (SELECT key FROM pages WHERE parent = ? AND parent <> '' UNION SELECT key FROM pages WHERE key = ?
				UNION SELECT key FROM pages WHERE kind = 'interface' AND site = ? AND site <> '') AND kind = ? AND key <> ? ORDER BY key`,
				needs.Anchor, needs.Anchor, needs.Site, page.Kind, page.Key)
		}
		if len(needs.Movers) > 0 {
			askPages(t, func(p facts.Page) { stored.Moving[p.Key] = true },
				`(key IN (?) OR parent IN (?) AND parent <> '') AND key <> ?`, needs.Movers, needs.Movers, page.Key)
		}
		if len(needs.Rules) > 0 {
			t.later(func(scan scanner) {
				var fingerprint string
				scan(&fingerprint)
				stored.Approved[fingerprint] = true
			}, `SELECT fingerprint FROM approved_rules WHERE fingerprint IN (?)`, needs.Rules)
		}
		t.flush()
		askOthers(t, &stored, r, needs)
	})
	return stored, err
}

// askOthers asks for the facts of the relatives and the moving pages.
func askOthers(t *tx, stored *facts.Stored, r facts.Reading, needs facts.Needs) {
	keys := slices.Collect(maps.Keys(stored.Moving))
	for _, relative := range stored.Relatives {
		keys = append(keys, relative.Key)
	}
	if needs.Unconfirmed && r.Unchanged {
		keys = append(keys, r.Next.Key)
	}
	const unmet = `(f.missing OR f.withdrawn_at > 0 OR p.checked_at < ? AND p.key <> ?)`
	switch {
	case len(keys) == 0:
	case !needs.Unconfirmed:
		askFacts(t, stored, `p.key IN (?)`, keys)
	case needs.Names != nil:
		askFacts(t, stored, `p.key IN (?) AND `+unmet+` AND f.name IN (?)`, keys, r.CrawlStarted, r.Next.Key, needs.Names)
	default:
		askFacts(t, stored, `p.key IN (?) AND `+unmet, keys, r.CrawlStarted, r.Next.Key)
		t.row(`SELECT count(*) FROM pages p JOIN offers f ON f.page = p.key WHERE p.key IN (?) AND f.shown <> '' AND NOT `+unmet,
			keys, r.CrawlStarted, r.Next.Key)(&stored.Confirmed)
	}
}

func askFacts(t *tx, into *facts.Stored, condition string, args ...any) {
	condition += ` ORDER BY p.key, f.position`
	askRecords(t, &into.Records, condition, slices.Clone(args)...) // they are encoded in place
	askOffers(t, &into.Offers, condition, args...)
}

// Holders returns the stored facts that have these IDs, and the pages that the query finds.
func (s Facts) Holders(ctx context.Context, records, offers []string, twins facts.TwinQuery) (holders facts.Holders, err error) {
	if len(records)+len(offers) == 0 && twins.Subject == "" {
		return holders, nil
	}
	err = s.read(ctx, func(t *tx) {
		askTwins(t, &holders.Twins, twins)
		if len(records) > 0 {
			t.later(func(scan scanner) {
				var f facts.Fact
				scan(&f.ID, &f.WithdrawnAt, &f.WithdrawnWhy)
				holders.Records = append(holders.Records, f)
			}, `SELECT id, withdrawn_at, withdrawn_why FROM records WHERE id IN (?)`, records)
		}
		if len(offers) > 0 {
			askOffers(t, &holders.Offers, `f.id IN (?)`, offers)
		}
	})
	return holders, err
}
