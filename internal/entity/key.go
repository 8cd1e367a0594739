package entity

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Key is a reason to take mentions that share it for one thing.
type Key struct {
	Rule Rule   `json:"r"`
	Hash string `json:"h"`
	// Passive keys are addresses, which count only if some sameAs names them.
	Passive bool `json:"p,omitempty"`
}

// Rule is a kind of key. Rules apply in this order, the surest first.
type Rule int

const (
	byOperator Rule = iota // the id column of a seed file
	byGlobalCode
	byID
	byCode // a SKU or identifier, on one host
	byNamedCode
	bySameAs
	byURL
	byHomeURL
	byTranslation
	byName
	itself // merges nothing; what refers to this very mention looks for it
)

func newKey(rule Rule, family Family, parts ...string) Key {
	return Key{Rule: rule, Hash: digest.Of(append(parts, string(family), string(rune('a'+rule)))...)}
}

func idKey(family Family, id string) Key { return newKey(byID, family, address(id)) }

func (m *Mention) ownKey() Key { return newKey(itself, m.Family, m.own) }

var (
	// globalCode matches what is unique beyond one site: a UUID, a URL, a URN.
	globalCode = regexp.MustCompile(`(?i)^([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$|https?://|urn:)`)
	// placeholder matches what templates put where there is no code.
	placeholder = regexp.MustCompile(`(?i)^([0-]*|n/?a|none|null|undefined|default|sku)$`)
	gtinDigits  = regexp.MustCompile(`^(\d{8}|\d{12,14})$`)
	// A company's parks often share one account on these.
	socialSites = strings.Fields("facebook.com instagram.com x.com twitter.com youtube.com tiktok.com linkedin.com pinterest.com")
)

// code is an identifier with the scheme that it belongs to.
type code struct{ scheme, value string }

func codesOf(item map[string]any) (codes []code) {
	add := func(scheme string, value any) {
		for _, written := range texts(value) {
			switch {
			case placeholder.MatchString(written):
			case !strings.HasPrefix(scheme, "gtin"):
				codes = append(codes, code{scheme, written})
			case gtinDigits.MatchString(written):
				codes = append(codes, code{"gtin", strings.TrimLeft(written, "0")})
			}
		}
	}
	for _, property := range []string{"gtin", "gtin8", "gtin12", "gtin13", "gtin14", "sku", "productID", "identifier"} {
		add(property, item[property])
	}
	for _, pair := range items(item["identifier"]) {
		add(strings.ToLower(cmp.Or(text(pair["propertyID"]), text(pair["name"]), "identifier")), pair["value"])
	}
	return codes
}

// keysOf returns the keys that a mention's own data gives. shared holds the
// addresses that several things on the page have.
func (r *pageReader) keysOf(m *Mention, shared map[string]bool) (keys []Key) {
	add := func(rule Rule, parts ...string) { keys = append(keys, newKey(rule, m.Family, parts...)) }
	answerTo := func(address string) {
		add(bySameAs, address)
		keys[len(keys)-1].Passive = true
	}
	name := plain(text(m.Data["name"]))
	if id := text(m.Data["@id"]); strings.HasPrefix(id, "_:") {
		keys = append(keys, idKey(m.Family, r.URL+id))
	} else if address(id) != "" && !shared[address(id)] {
		keys = append(keys, idKey(m.Family, id))
		answerTo(address(id))
	}
	if m.Family == Detail {
		return keys
	}
	for _, c := range codesOf(m.Data) {
		switch {
		case c.scheme == "gtin" || c.scheme == "wikidata":
			add(byGlobalCode, c.scheme, c.value)
		case globalCode.MatchString(c.value):
			add(byGlobalCode, strings.ToLower(address(c.value)))
		default:
			add(byCode, r.Host, c.scheme, c.value)
			// Two sites may well both have an item 17, or a SKU "S".
			if len(c.value) >= 5 && name != "" && c.scheme != "sku" && c.scheme != "productID" {
				add(byNamedCode, c.value, name)
			}
		}
	}
	for _, written := range texts(m.Data["sameAs"]) {
		if u, err := weburl.Parse(written); err == nil && slices.Contains(socialSites, weburl.RegistrableDomain(u.Host())) {
			add(bySameAs, address(written), name)
		} else if err == nil && address(written) != "" {
			add(bySameAs, address(written))
		}
	}
	if own := address(text(m.Data["url"])); own != "" && !shared[own] {
		if answerTo(own); isHome(own) {
			add(byHomeURL, r.Host, own)
		} else {
			add(byURL, r.Host, own)
		}
	}
	for _, written := range append(texts(m.Data["name"]), sortedValues(m.Names)...) {
		if plain(written) != "" {
			add(byName, r.Host, plain(written))
		}
	}
	return keys
}

// identify gives each mention its keys and traits.
func (r *pageReader) identify() {
	shared, marks, main, park := r.sharedAddresses(), r.translationMarks(), r.main(), r.onlyPark()
	for _, m := range r.mentions {
		if m.Keys = r.keysOf(m, shared); m.linked {
			m.Keys = append(m.Keys, m.ownKey())
		}
		if mark, ok := marks[m]; ok {
			m.Keys = append(m.Keys, newKey(byTranslation, m.Family, r.Host, r.Translations, mark))
		}
		if key := OperatorKey(r.Seed); key != "" && m == main {
			m.Keys = append(m.Keys, newKey(byOperator, m.Family, key))
		}
		slices.SortFunc(m.Keys, func(a, b Key) int {
			return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Hash, b.Hash), compareFlags(a.Passive, b.Passive))
		})
		m.Keys = slices.CompactFunc(m.Keys, func(a, b Key) bool { return a.Hash == b.Hash })
		if m.Family != Detail {
			m.Traits = r.traitsOf(m, m == main, park)
		}
	}
}

func compareFlags(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
