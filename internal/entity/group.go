package entity

import (
	"cmp"
	"maps"
	"slices"
)

type scope struct {
	kind traitKind
	name string
}

// traitSet holds the values of each trait.
type traitSet map[scope]map[string]bool

func (m *Mention) traitSet() traitSet {
	set := make(traitSet, len(m.Traits))
	for _, t := range m.Traits {
		set.add(scope{t.Kind, t.Scope}, t.Value)
	}
	return set
}

func (set traitSet) add(s scope, value string) {
	if set[s] == nil {
		set[s] = map[string]bool{}
	}
	set[s][value] = true
}

func (set traitSet) absorb(other traitSet) {
	for s, values := range other {
		for value := range values {
			set.add(s, value)
		}
	}
}

// clash returns the first trait on which a smaller set contradicts this one.
func (set traitSet) clash(smaller traitSet, kinds traitKind) (first scope, found bool) {
	for s, values := range smaller {
		agree := s.kind&kinds == 0 || set[s] == nil
		for value := range values {
			agree = agree || set[s][value]
		}
		if !agree && (!found || cmp.Or(cmp.Compare(s.kind, first.kind), cmp.Compare(s.name, first.name)) < 0) {
			first, found = s, true
		}
	}
	return first, found
}

// cluster is the mentions that are known so far to be of one thing.
type cluster struct {
	mentions []*Mention
	traits   traitSet
	into     *cluster // set once it is merged
}

func (c *cluster) root() *cluster {
	for c.into != nil {
		c = c.into
	}
	return c
}

// unite merges clusters that share a key. If some contradict each other the key
// proves nothing by itself, and only those merge that agree on the point in dispute.
func unite(clusters []*cluster, kinds traitKind) {
	if len(clusters) < 2 {
		return
	}
	slices.SortStableFunc(clusters, func(a, b *cluster) int { return cmp.Compare(len(b.mentions), len(a.mentions)) })
	largest, others := clusters[0], traitSet{}
	for _, c := range clusters[1:] {
		disputed, found := largest.traits.clash(c.traits, kinds)
		if !found {
			disputed, found = others.clash(c.traits, kinds)
		}
		if found {
			sides := map[string][]*cluster{}
			for _, c := range clusters {
				side := ""
				if values := c.traits[disputed]; values != nil {
					side = slices.Min(slices.Collect(maps.Keys(values)))
				}
				sides[side] = append(sides[side], c)
			}
			for _, side := range sides {
				unite(side, kinds)
			}
			return
		}
		others.absorb(c.traits)
	}
	largest.traits.absorb(others)
	for _, c := range clusters[1:] {
		largest.mentions = append(largest.mentions, c.mentions...)
		*c = cluster{into: largest}
	}
}

// Group sorts mentions by the thing that they are of, each group's best source
// first. With a mention, all that share a key with it must be given. Their order
// makes no difference.
func Group(mentions []*Mention) (groups [][]*Mention) {
	mentions = slices.SortedFunc(slices.Values(mentions), func(a, b *Mention) int { return cmp.Compare(a.ID, b.ID) })
	clusters := make([]*cluster, len(mentions))
	bearers, active := map[Key][]*cluster{}, map[Key]bool{}
	for i, m := range mentions {
		clusters[i] = &cluster{mentions: []*Mention{m}, traits: m.traitSet()}
		for _, key := range m.Keys {
			shared := Key{Rule: key.Rule, Hash: key.Hash}
			if bearers[shared] = append(bearers[shared], clusters[i]); !key.Passive && key.Rule != itself {
				active[shared] = true
			}
		}
	}
	maps.DeleteFunc(active, func(key Key, _ bool) bool { return len(bearers[key]) < 2 })
	for _, key := range slices.SortedFunc(maps.Keys(active), func(a, b Key) int { return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Hash, b.Hash)) }) {
		var roots []*cluster
		seen := map[*cluster]bool{}
		for _, c := range bearers[key] {
			if c = c.root(); !seen[c] {
				roots, seen[c] = append(roots, c), true
			}
		}
		unite(roots, vetoes[key.Rule])
	}
	for _, c := range clusters {
		if c.into == nil {
			slices.SortFunc(c.mentions, compareSources)
			groups = append(groups, c.mentions)
		}
	}
	return groups
}

func compareSources(a, b *Mention) int {
	return cmp.Or(cmp.Compare(a.Standing, b.Standing), cmp.Compare(len(b.Data), len(a.Data)),
		cmp.Compare(len(a.URL), len(b.URL)), cmp.Compare(a.URL, b.URL), cmp.Compare(a.ID, b.ID))
}
