package facts

import (
	"strconv"
	"strings"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// The two kinds of fact, as their IDs are derived.
const recordIDs, offerIDs = "records", "offers"

// claim is what an extracted item offers as its identity.
type claim struct {
	name string
	// digest tells namesakes apart and, once their values have changed, traits.
	digest, traits string
	// anchor names it on its whole host; empty if nothing does.
	anchor string
	// twin sets its ID apart from those of its namesakes on the page.
	twin string
}

func offerClaim(o offer.Offer) claim {
	c := claim{name: digest.Of(o.SharedKey()), digest: o.Fingerprint(), traits: o.Traits()}
	if o.Name != "" || o.SKU != "" {
		c.anchor = digest.Of(o.Key, o.Name, o.SKU)
	}
	_, c.twin, _ = strings.Cut(o.Key, "#")
	return c
}

// none stands where a claim has no stored fact.
const none = -1

// pair returns the index of the stored fact for each claim: of namesakes, first
// the one with the same content, so that reordering changes nothing, then the one
// with the same traits, then the next in order.
func pair(claims, stored []claim) (matched []int, taken []bool) {
	matched, taken = make([]int, len(claims)), make([]bool, len(stored))
	for i := range matched {
		matched[i] = none
	}
	if len(stored) == 0 {
		return matched, taken
	}
	for _, key := range []func(claim) [2]string{
		func(c claim) [2]string { return [2]string{c.name, c.digest} },
		func(c claim) [2]string { return [2]string{c.name, c.traits} },
		func(c claim) [2]string { return [2]string{c.name} },
	} {
		free := map[[2]string][]int{}
		for j, f := range stored {
			if !taken[j] {
				free[key(f)] = append(free[key(f)], j)
			}
		}
		for i, c := range claims {
			if k := key(c); matched[i] == none && len(free[k]) > 0 {
				matched[i], taken[free[k][0]], free[k] = free[k][0], true, free[k][1:]
			}
		}
	}
	return matched, taken
}

// namer derives the IDs of a page's new facts.
type namer struct{ host, prefix, family string }

func namerOf(page Page) namer {
	host := page.URL.Host()
	if first, err := weburl.Parse(page.Family); err == nil {
		host = first.Host()
	}
	// A host's IDs start alike, so that a page's inserts touch one part of the index.
	return namer{host, digest.Of(host)[:4], page.Family}
}

// choices returns a new fact's first and second choice of ID. The first depends on
// host and anchor alone, so an item that leaves one page and appears on another
// keeps its ID. The second is for an item that another page has too, as with a
// footer; it goes by the page's family, which follows a permanent redirect.
func (n namer) choices(kind string, c claim) [2]string {
	onPage := n.prefix + digest.Of(kind, n.family, c.name, c.anchor, c.twin)[4:]
	if c.anchor == "" {
		return [2]string{onPage, onPage}
	}
	return [2]string{n.prefix + digest.Of(kind, n.host, c.anchor, c.twin)[4:], onPage}
}

// choose takes the first free one of the choices, or else one made from salt.
func choose(choices [2]string, used map[string]bool, salt string) string {
	id := choices[0]
	if used[id] {
		id = choices[1]
	}
	for n := 0; used[id]; n++ {
		id = digest.Of(choices[1], salt, strconv.Itoa(n))
	}
	used[id] = true
	return id
}

// adoptable reports whether an item on another page may go on with this fact's ID
// and history. A page that is only forbidden for now keeps its own.
func (f Fact) adoptable() bool { return f.Hidden() && !f.WithdrawnWhy.Forbids() }

// ID returns the ID that the record gets on a host that has nothing stored.
func (r NewRecord) ID(page weburl.URL) string {
	return namerOf(Page{URL: page, Family: frontier.Key(page)}).choices(recordIDs, r.claim)[0]
}
