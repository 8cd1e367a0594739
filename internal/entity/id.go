package entity

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/galateo-crawler/galateo/internal/digest"
)

// IDs returns each group's ID. A group keeps the oldest ID that its mentions had,
// and of an entity that has split, the part with most of its mentions does. A
// group that is all new takes over from a mention in gone that had one of its
// keys. Otherwise the ID derives from its surest key; taken says which are in use.
func IDs(groups [][]*Mention, gone []*Mention, taken func(ids []string) map[string]bool) []string {
	type claim struct {
		group, weight int
		since         int64
		id            string
	}
	estate := estateOf(gone)
	var claims []claim
	for i, group := range groups {
		own := map[string]claim{}
		for _, m := range group {
			if m.Entity != "" {
				own[m.Entity] = claim{i, own[m.Entity].weight + 1, m.Since, m.Entity}
			}
			if former := estate.predecessor(m); former != nil && own[former.Entity].id == "" {
				own[former.Entity] = claim{i, 0, former.Since, former.Entity}
			}
		}
		claims = slices.AppendSeq(claims, maps.Values(own))
	}
	slices.SortFunc(claims, func(a, b claim) int {
		return cmp.Or(compareFlags(a.weight == 0, b.weight == 0), cmp.Compare(a.since, b.since), cmp.Compare(b.weight, a.weight),
			cmp.Compare(a.id, b.id), cmp.Compare(a.group, b.group))
	})
	ids, used := make([]string, len(groups)), map[string]bool{}
	for _, c := range claims {
		if ids[c.group] == "" && !used[c.id] && c.id != "" {
			ids[c.group], used[c.id] = c.id, true
		}
	}
	for attempt := 0; slices.Contains(ids, ""); attempt++ {
		wishes := map[int]string{}
		for i, group := range groups {
			if ids[i] == "" {
				wishes[i] = derivedID(group, attempt)
			}
		}
		inUse := taken(slices.Collect(maps.Values(wishes)))
		for _, i := range slices.Sorted(maps.Keys(wishes)) {
			if id := wishes[i]; !inUse[id] && !used[id] {
				ids[i], used[id] = id, true
			}
		}
	}
	return ids
}

func derivedID(group []*Mention, attempt int) string {
	if attempt > 0 {
		return digest.Of(group[0].ID, strconv.Itoa(attempt))
	}
	surest := Key{Rule: itself, Hash: group[0].ID}
	for _, m := range group {
		for _, key := range m.Keys {
			if !key.Passive && cmp.Or(cmp.Compare(key.Rule, surest.Rule), cmp.Compare(key.Hash, surest.Hash)) < 0 {
				surest = key
			}
		}
	}
	return digest.Of(surest.Hash)
}

// estate finds the entity that a new mention takes over from one that is gone.
type estate struct {
	// byIdentity goes by all keys and traits together, and byKey by one that no other entity had.
	byIdentity map[string]*Mention
	byKey      map[string]*Mention
}

func (m *Mention) identity() string { return fmt.Sprint(m.Keys, m.Traits) }

func estateOf(gone []*Mention) estate {
	e := estate{map[string]*Mention{}, map[string]*Mention{}}
	for _, m := range gone {
		e.byIdentity[m.identity()] = m
		for _, key := range m.Keys {
			if other, had := e.byKey[key.Hash]; had && (other == nil || other.Entity != m.Entity) {
				e.byKey[key.Hash] = nil
			} else if !key.Passive && key.Rule != itself {
				e.byKey[key.Hash] = m
			}
		}
	}
	return e
}

func (e estate) predecessor(m *Mention) *Mention {
	if len(e.byIdentity) == 0 {
		return nil
	}
	if former := e.byIdentity[m.identity()]; former != nil {
		return former
	}
	for _, key := range m.Keys {
		if former := e.byKey[key.Hash]; former != nil {
			if _, clashes := former.traitSet().clash(m.traitSet(), vetoes[key.Rule]); !clashes {
				return former
			}
		}
	}
	return nil
}
