package offer

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// DecimalMark is the one property that Read knows and schema.org does not. A
// mapping sets it on an offer, to "." or ",", where the profile names the mark.
const DecimalMark = "decimalMark"

// The properties that survive Trim.
var (
	codeProperties    = strings.Fields("sku gtin gtin13 gtin14 gtin12 gtin8")
	subjectProperties = append(strings.Fields("name url color size"), codeProperties...)
	// inheritedProperties pass from an aggregate to its offers.
	inheritedProperties = strings.Fields("priceCurrency validFrom validThrough priceValidUntil seller")
	offerProperties     = append(strings.Fields("url availability itemCondition businessFunction priceValidUntil "+DecimalMark), codeProperties...)
	amountProperties    = strings.Fields("price lowPrice highPrice minPrice maxPrice")
	priceProperties     = strings.Fields("name priceCurrency validFrom validThrough valueAddedTaxIncluded unitCode unitText priceType priceComponentType")
	quantityHolders     = strings.Fields("referenceQuantity billingDuration billingStart eligibleDuration eligibleQuantity")
	quantityProperties  = strings.Fields("value minValue maxValue unitCode unitText")

	lowerCase = func() map[string]string {
		spellings := map[string]string{}
		for _, property := range slices.Concat(offerProperties, amountProperties, priceProperties, quantityHolders, []string{"priceSpecification", "itemOffered"}) {
			spellings[property] = strings.ToLower(property)
		}
		return spellings
	}()
)

// maxValues bounds the values of one property that are kept.
const maxValues = 64

func values(value any) []any {
	all := extract.Values(value)
	return all[:min(len(all), maxValues)]
}

func (t *trimmer) copySubject(n, group node) object {
	subject := object{}
	for _, typ := range values(n.get("@type")) {
		// An Offer among the types would make a second Trim see another structure.
		if name := text(typ); name != "" && !(node{own: object{"@type": name}}).isA("Offer") && t.spend(len(name)) {
			add(subject, "@type", name)
		}
	}
	if subject["@type"] == nil {
		subject["@type"] = "Product"
	}
	if group.own == nil {
		group = t.graph.node(n.get("isVariantOf"))
	}
	t.copyScalars(subject, group, []string{"name"})
	t.copyScalars(subject, n, subjectProperties)
	if brand := cmp.Or(t.label(n.get("brand")), t.label(group.get("brand"))); brand != "" {
		subject["brand"] = brand
	}
	return subject
}

func (t *trimmer) copyOffer(n node, around setting) object {
	offer := t.copyPrice(n, "priceSpecification", 0)
	offer["@type"] = "Offer"
	if offer["lowPrice"] != nil {
		offer["@type"] = "AggregateOffer"
	}
	t.copyScalars(offer, n, offerProperties)
	seller := cmp.Or(t.label(n.get("seller")), t.label(n.get("offeredBy")), text(around.aggregate["seller"]),
		t.label(around.subject.get("provider")), around.provider)
	if seller != "" {
		offer["seller"] = seller
	}
	for _, property := range inheritedProperties {
		if value := around.aggregate[property]; offer[property] == nil && value != nil {
			offer[property] = value
		}
	}
	terms := slices.Clone(values(n.get("additionalProperty")))
	if around.addOnTo != "" {
		terms = append(terms, object{"name": "add_on_to", "value": around.addOnTo})
	}
	// A plan's properties are its terms, while those of other goods only describe them.
	if about := values(around.subject.get("additionalProperty")); len(about) > 0 && recurs(offer) {
		terms = append(terms, about...)
	}
	for _, term := range values(terms) {
		t.copyTerm(offer, t.graph.node(term))
	}
	return offer
}

// copyPrice copies what offers and price specifications have in common, with
// the specifications that the property partsIn holds.
func (t *trimmer) copyPrice(n node, partsIn string, depth int) object {
	price := object{}
	t.copyScalars(price, n, priceProperties)
	parts := slices.Clone(values(n.get(partsIn)))
	for _, property := range amountProperties {
		for _, value := range values(n.get(property)) {
			if amount := t.scalar(value); amount != nil {
				add(price, property, amount)
			} else if inner := t.graph.node(value); property == "price" && inner.has("price") {
				parts = append(parts, value)
			}
		}
	}
	for _, property := range quantityHolders {
		value, quantity := n.get(property), object{}
		if t.copyScalars(quantity, t.graph.node(value), quantityProperties); len(quantity) > 0 {
			quantity["@type"] = "QuantitativeValue"
			price[property] = quantity
		} else if plain := t.scalar(value); plain != nil {
			price[property] = plain
		}
	}
	t.copyConditions(price, n)
	for _, value := range values(parts) {
		part := t.graph.node(value)
		if depth >= maxDepth || !t.spend(objectCost) || part.own == nil || part.isA("DeliveryChargeSpecification", "PaymentChargeSpecification") {
			continue
		}
		if part.has("membershipPointsEarned") && !part.has("price") { // says nothing of the price
			continue
		}
		copied := t.copyPrice(part, "priceComponent", depth+1)
		copied["@type"] = "UnitPriceSpecification"
		if copied["priceComponent"] != nil {
			copied["@type"] = "CompoundPriceSpecification"
		}
		add(price, partsIn, copied)
	}
	return price
}

func (t *trimmer) copyTerm(offer object, n node) {
	term := object{"@type": "PropertyValue"}
	t.copyScalars(term, n, []string{"name", "value", "unitCode", "unitText"})
	if term["name"] != nil && term["value"] != nil {
		add(offer, "additionalProperty", term)
	}
}

func (t *trimmer) copyScalars(into object, n node, properties []string) {
	if n.own == nil {
		return
	}
	for _, property := range properties {
		if value := t.scalar(n.get(property)); value != nil {
			into[property] = value
		}
	}
}

// scalar returns a property's first value if that is not an object, else nil.
// A value object counts as its value, and a bare reference as its URL.
func (t *trimmer) scalar(value any) any {
	value = first(value)
	if o, ok := value.(object); ok {
		if value = o["@value"]; len(o) == 1 && value == nil {
			value = o["@id"]
		}
	}
	written := text(value)
	if written == "" {
		return nil
	}
	if raw, ok := value.(string); ok {
		t.spend(min(len(raw), 16*maxText))
	}
	t.spend(valueCost)
	switch v := value.(type) {
	case bool:
		return v
	case json.Number:
		return json.Number(written)
	}
	return written
}

// label returns the name of a seller, brand or tier, given as an object or as text.
func (t *trimmer) label(value any) string {
	if n := t.graph.node(value); n.own != nil {
		return t.nameOf(n)
	}
	if name := text(t.scalar(value)); !strings.Contains(name, "://") {
		return name
	}
	return ""
}

// nameOf returns "" for a person, whose name is personal data.
func (t *trimmer) nameOf(n node) string {
	if name := text(t.scalar(n.get("name"))); !n.isA("Person") && !strings.Contains(name, "://") {
		return name
	}
	return ""
}
