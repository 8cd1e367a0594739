package offer

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// References let a small page describe a huge graph. Trim therefore works within
// a budget of bytes, which no page reaches unless it repeats itself by reference.
const (
	baseBudget   = 1 << 20
	budgetFactor = 8   // times the size of the records
	valueCost    = 16  // for each value, beside its text
	objectCost   = 128 // for each offer and price specification
	maxDepth     = 8   // of aggregates, catalogues and compound prices
)

// Trim keeps only offers and what names them. It returns one record for each
// product or plan, with its offers in a flat list and references resolved.
// Descriptions, images, reviews, addresses and people are left out.
// Read(Trim(records)) equals Read(records).
func Trim(records []extract.Record) []extract.Record {
	trimmed, _ := trim(records)
	return trimmed
}

// trim also says whether the budget ran out.
func trim(records []extract.Record) (trimmed []extract.Record, cut bool) {
	if !slices.ContainsFunc(records, func(r extract.Record) bool { return mentionsPrice(r.Data) }) {
		return nil, false
	}
	t := trimmer{budget: baseBudget, claimed: map[any]bool{}}
	graphs := map[extract.Syntax]graph{}
	for _, record := range records {
		if graphs[record.Syntax] == nil {
			graphs[record.Syntax] = graph{}
		}
		t.budget += budgetFactor * graphs[record.Syntax].add(record.Data)
	}
	// An offer may come before the product that refers to it, so those that
	// stand alone are known only after every product has claimed its own.
	for _, visit := range []func(n, group node){t.visitSubject, t.visitLoneOffer} {
		for _, record := range records {
			t.record, t.graph = record, graphs[record.Syntax]
			t.walk(record.Data, node{}, visit)
		}
	}
	return t.trimmed, t.budget <= 0
}

func mentionsPrice(value any) bool {
	switch v := value.(type) {
	case []any:
		return slices.ContainsFunc(v, mentionsPrice)
	case object:
		for property, inner := range v {
			if strings.HasSuffix(property, "rice") || mentionsPrice(inner) { // price, lowPrice, minPrice
				return true
			}
		}
	}
	return false
}

type trimmer struct {
	record  extract.Record // the one being walked
	graph   graph
	budget  int
	claimed map[any]bool // offers that have a subject, by address and by reference
	trimmed []extract.Record
}

// reference names an "@id" within its syntax.
type reference struct {
	syntax extract.Syntax
	id     string
}

// setting is what an offer takes over from the objects around it.
type setting struct {
	subject   node
	group     node // the ProductGroup that subject is a variant of
	aggregate object
	provider  string
	addOnTo   string
	// into is the trimmed subject, which its offers share once the first has made it.
	into *object
}

// walk visits each object as it is written, without following references.
func (t *trimmer) walk(value any, group node, visit func(n, group node)) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			t.walk(item, group, visit)
		}
	case object:
		n := t.graph.node(v)
		visit(n, group)
		for _, property := range nestedProperties(v) {
			switch property {
			case "seeks", "shippingDetails": // their prices are not offers
			case "hasVariant":
				t.walk(v[property], n, visit)
			default:
				t.walk(v[property], node{}, visit)
			}
		}
	}
}

func (t *trimmer) visitSubject(n, group node) {
	offers, made, catalogue := n.own["offers"], n.own["makesOffer"], n.own["hasOfferCatalog"]
	if (offers == nil && made == nil && catalogue == nil) || n.isA("Offer") {
		return
	}
	around := setting{subject: n, group: group, into: new(object)}
	if n.isA("Person") {
		around.subject = node{}
	}
	t.collect(offers, around, 0)
	if n.isA("Organization", "Person") {
		around = setting{provider: t.nameOf(n)}
	}
	t.collect(made, around, 0)
	t.collect(catalogue, around, 0)
}

func (t *trimmer) visitLoneOffer(n, group node) {
	if len(n.own) < 2 || !n.has("price", "lowPrice", "minPrice", "priceSpecification", "offers") || t.isClaimed(n) {
		return
	}
	switch {
	case n.isA("Offer"):
		t.collect(n.own, setting{}, 0)
	case n.isA("Product", "Service") && !n.has("offers"): // the price stands on the product itself
		t.keep(n, setting{subject: n, group: group})
	}
}

func (t *trimmer) isClaimed(n node) bool {
	return t.claimed[reflect.ValueOf(n.own).UnsafePointer()] || t.claimed[reference{t.record.Syntax, n.id()}]
}

// collect keeps the offers in value, which may be gathered in aggregates and catalogues.
func (t *trimmer) collect(value any, around setting, depth int) {
	for _, item := range extract.Values(value) {
		if !t.spend(objectCost) || depth > maxDepth {
			return
		}
		n := t.graph.node(item)
		if n.own == nil || n.isA("Demand") {
			continue
		}
		if n.has("itemListElement", "item") {
			t.collect(n.get("itemListElement"), around, depth+1)
			t.collect(n.get("item"), around, depth+1)
			continue
		}
		if n.isA("Product", "Service") && !n.isA("Offer") { // the walk comes to it
			continue
		}
		t.claimed[reflect.ValueOf(n.own).UnsafePointer()] = true
		if id := n.id(); id != "" {
			t.claimed[reference{t.record.Syntax, id}] = true
		}
		if isPurchase(text(t.scalar(n.get("businessFunction")))) {
			continue
		}
		inner := around
		if subject := t.graph.node(n.get("itemOffered")); subject.has("name") && !subject.isA("Person") {
			inner.subject, inner.into = subject, new(object)
		} else if name, ok := n.get("itemOffered").(string); ok && around.subject.own == nil && !strings.Contains(name, "://") {
			inner.subject, inner.into = node{own: object{"name": name}}, new(object)
		}
		inner.aggregate = t.keep(n, inner)
		t.collect(n.get("offers"), inner, depth+1)
		if addOns := n.get("addOn"); addOns != nil {
			base := cmp.Or(text(inner.subject.get("name")), text(n.get("name")), "another offer")
			t.collect(addOns, setting{provider: around.provider, addOnTo: base, aggregate: object{"priceCurrency": inner.aggregate["priceCurrency"]}}, depth+1)
		}
	}
}

// keep adds an offer to its subject's record if it has a price, and returns its copy.
func (t *trimmer) keep(n node, around setting) object {
	offer := t.copyOffer(n, around)
	if !(node{own: offer}).has("price", "lowPrice", "minPrice", "priceSpecification") || t.budget <= 0 {
		return offer
	}
	if around.subject.own == nil {
		t.emit(offer)
		return offer
	}
	if around.into == nil {
		around.into = new(object)
	}
	if *around.into == nil {
		*around.into = t.copySubject(around.subject, around.group)
		t.emit(*around.into)
	}
	add(*around.into, "offers", offer)
	return offer
}

func (t *trimmer) emit(data object) {
	var types []string
	for _, typ := range extract.Values(data["@type"]) {
		types = append(types, text(typ))
	}
	t.trimmed = append(t.trimmed, extract.Record{Types: types, Data: data, Syntax: t.record.Syntax, Rule: t.record.Rule})
}

func (t *trimmer) spend(bytes int) bool {
	t.budget -= bytes
	return t.budget > 0
}

// add gives a property one more value, and leaves a single one unwrapped.
func add(o object, property string, value any) {
	if o[property] == nil {
		o[property] = value
		return
	}
	o[property] = append(extract.Values(o[property]), value)
}
