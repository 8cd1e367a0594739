package store

import (
	"context"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// OptOuts is the register, which only ever grows.
type OptOuts struct{ *core }

func askRegister(t *tx, into *politeness.OptOuts, condition string, args ...any) {
	t.later(func(scan scanner) {
		var o politeness.OptOut
		scan(&o.ID, &o.Target.Host, &o.Target.Path, &o.By, &o.Reason, &o.How, &o.At)
		*into = append(*into, o)
	}, `SELECT id, host, path, who, reason, how, at FROM opt_outs `+condition+` ORDER BY at, id`, args...)
}

func loadOptOuts(t *tx, condition string, args ...any) (list politeness.OptOuts) {
	askRegister(t, &list, condition, args...)
	t.flush()
	return list
}

// askOptOuts loads the entries for a host and the domains above it, with the next flush.
func askOptOuts(t *tx, host string, into *politeness.OptOuts) {
	askRegister(t, into, `WHERE host IN (?)`, weburl.Domains(host))
}

func optOutsOf(t *tx, host string) (list politeness.OptOuts) {
	askOptOuts(t, host, &list)
	t.flush()
	return list
}

// List returns the entries that concern a host, or all if host is empty.
func (s OptOuts) List(ctx context.Context, host string) (list politeness.OptOuts, err error) {
	err = s.read(ctx, func(t *tx) {
		if host == "" {
			list = loadOptOuts(t, "")
		} else {
			list = optOutsOf(t, host)
		}
	})
	return list, err
}

// Add records entries, which the gate obeys from then on. They are Unapplied until
// what they cover is withdrawn. An entry whose ID and target are in the register
// already is left out of added; a missing ID or time is filled in.
func (s OptOuts) Add(ctx context.Context, entries ...politeness.OptOut) (added politeness.OptOuts, err error) {
	err = s.write(ctx, func(t *tx) {
		added = nil
		for _, o := range entries {
			if o.ID == "" {
				o.ID = newID()
			}
			if o.At.IsZero() {
				o.At = t.now()
			}
			known := loadOptOuts(t, `WHERE id = ?`, o.ID)
			if len(known) > 0 && known[0].Target != o.Target {
				// A copied line with a new target is a new opt-out, and must not get lost.
				o.ID = digest.Of(o.ID, o.Target.String())
				known = loadOptOuts(t, `WHERE id = ?`, o.ID)
			}
			if len(known) > 0 {
				continue
			}
			t.exec(`INSERT INTO opt_outs (id, host, path, who, reason, how, at) VALUES (?, ?, ?, ?, ?, ?, ?)`,
				o.ID, o.Target.Host, o.Target.Path, o.By, o.Reason, o.How, o.At)
			t.exec(`INSERT INTO opt_outs_to_apply (id) VALUES (?)`, o.ID)
			added = append(added, o)
		}
	})
	if err != nil {
		return nil, err
	}
	return added, nil
}

// NoteWithdrawn keeps how many pages' data an entry has taken, for the reply to the owner.
func (s OptOuts) NoteWithdrawn(ctx context.Context, id string, pages int) error {
	return s.write(ctx, func(t *tx) {
		t.exec(`INSERT INTO opt_out_effects (id, pages) VALUES (?, ?) ON CONFLICT DO NOTHING`, id, pages)
	})
}

// Withdrawn returns what NoteWithdrawn kept, or 0.
func (s OptOuts) Withdrawn(ctx context.Context, id string) (pages int, err error) {
	err = s.read(ctx, func(t *tx) { t.row(`SELECT pages FROM opt_out_effects WHERE id = ?`, id)(&pages) })
	return pages, err
}

// Checkpoint moves the register into a SQLite store's main file, so that a copy of
// that file alone has it. It gives up when ctx ends.
func (s OptOuts) Checkpoint(ctx context.Context) error {
	if db, local := s.db.(*sqlite); local {
		return s.wrap(db.checkpoint(ctx))
	}
	return nil
}

// Unapplied returns the entries that bind already, but whose data is still to be withdrawn.
func (s OptOuts) Unapplied(ctx context.Context) (list politeness.OptOuts, err error) {
	err = s.read(ctx, func(t *tx) { list = loadOptOuts(t, `WHERE id IN (SELECT id FROM opt_outs_to_apply)`) })
	return list, err
}

// Applied records that an entry's data is gone.
func (s OptOuts) Applied(ctx context.Context, id string) error {
	return s.write(ctx, func(t *tx) { t.exec(`DELETE FROM opt_outs_to_apply WHERE id = ?`, id) })
}
