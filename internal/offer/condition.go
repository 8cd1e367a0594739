package offer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// conditionProperties say who qualifies for a price. Each has words for a value
// that names nothing, since a condition that is dropped makes a public price.
var conditionProperties = []struct {
	name, prefix, unnamed string
	restricts             bool // most customers do not qualify
}{
	{name: "eligibleCustomerType", unnamed: "some customers", restricts: true},
	{name: "validForMemberTier", unnamed: "members", restricts: true},
	{name: "eligibleRegion", unnamed: "some regions"},
	{name: "ineligibleRegion", prefix: "not ", unnamed: "everywhere"},
	{name: "eligibleTransactionVolume", prefix: "orders of ", unnamed: "some amounts", restricts: true},
}

// everyone holds the customer types that an ordinary price is for.
var everyone = set("enduser public consumer")

// condition says who qualifies for a price, or for which quantity.
type condition struct {
	text      string
	restricts bool // more than by region or by a largest quantity
}

func (c condition) and(other condition) condition {
	if c.text == "" || c.text == other.text {
		return other
	}
	if other.text != "" {
		c.text += ", " + other.text
	}
	return condition{c.text, c.restricts || other.restricts}
}

// conditionOf reads the conditions of a trimmed offer or specification.
func conditionOf(o object) (c condition) {
	var labels []string
	for _, property := range conditionProperties {
		for _, value := range extract.Values(o[property.name]) {
			label := text(value)
			if strings.Contains(label, ":") && !strings.Contains(label, " ") || strings.HasPrefix(label, "#") || strings.HasPrefix(label, "/") {
				label = cmp.Or(lastSegment(strings.TrimRight(label, "/#")), property.unnamed)
			}
			labels = append(labels, property.prefix+label)
			c.restricts = c.restricts || (property.restricts && !everyone[strings.ToLower(label)])
		}
	}
	slices.Sort(labels)
	quantity, _ := o["eligibleQuantity"].(object)
	least := cmp.Or(text(quantity["minValue"]), text(quantity["value"]))
	if !(node{own: o}).isA("Offer") { // on an offer, marketplaces give their stock as a bare number
		least = cmp.Or(least, text(o["eligibleQuantity"]))
	}
	if least != "" && least != "0" && least != "1" {
		labels, c.restricts = append(labels, "from "+least), true
	} else if most := text(quantity["maxValue"]); most != "" {
		labels = append(labels, "up to "+most)
	}
	c.text = strings.Join(labels, ", ")
	return c
}

// copyConditions gives each condition as a text.
func (t *trimmer) copyConditions(price object, n node) {
	for _, property := range conditionProperties {
		for _, value := range values(n.get(property.name)) {
			label := cmp.Or(t.label(value), text(t.scalar(value)))
			if _, isObject := value.(object); isObject && label == "" {
				label = cmp.Or(t.describe(t.graph.node(value)), property.unnamed)
			}
			if label != "" {
				add(price, property.name, label)
			}
		}
	}
}

// describe finds words for a tier, a place or a volume that has no name.
func (t *trimmer) describe(n node) string {
	if n.isA("Person") {
		return ""
	}
	for _, property := range []string{"addressRegion", "addressCountry", "postalCode", "audienceType", "minPrice", "price", "alternateName", "identifier"} {
		if label := t.label(n.get(property)); label != "" {
			return label
		}
	}
	if strings.HasPrefix(n.id(), "_:") { // numbered anew in each reading
		return ""
	}
	return cmp.Or(text(t.scalar(n.id())), text(t.scalar(n.get("url"))))
}

// isPurchase reports a businessFunction by which the site pays the price, as for a trade-in.
func isPurchase(function string) bool { return strings.EqualFold(lastSegment(function), "Buy") }

// functionOf returns what an offer's price is for, such as "LeaseOut", or "" for a sale.
func functionOf(offer object) string {
	function := lastSegment(text(offer["businessFunction"]))
	if !otherFunctions[strings.ToLower(function)] {
		return ""
	}
	return function
}

var otherFunctions = set("leaseout repair maintain dispose constructioninstallation")

// showConditions adds to the variant who a whole offer is for: always if that
// leaves out most customers, and otherwise where it tells twins apart. The keys
// are made before, and stay the same as twins come and go.
func showConditions(candidates []*candidate) {
	first, mixed := map[string]*candidate{}, map[string][2]bool{}
	for _, c := range candidates {
		key := c.SharedKey()
		if first[key] == nil {
			first[key] = c
			continue
		}
		mixed[key] = [2]bool{mixed[key][0] || c.Terms[eligibility] != first[key].Terms[eligibility], mixed[key][1] || c.function != first[key].function}
	}
	for _, c := range candidates {
		if c.restricted || mixed[c.SharedKey()][0] {
			c.addVariant(c.Terms[eligibility])
		}
		if mixed[c.SharedKey()][1] {
			c.addVariant(c.function)
		}
	}
}

func (o *Offer) addVariant(label string) {
	if o.Variant == "" {
		o.Variant = label
	} else if !strings.Contains(o.Variant, label) {
		o.Variant += ", " + label
	}
}
