package offer

import (
	"cmp"
	"slices"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// role is what an amount means within its offer.
type role int

const (
	current       role = iota
	sale               // current while it is valid
	regular            // current unless another price is
	struckThrough      // never current
	later              // follows an introductory price
	oneOff
)

var (
	priceTypeRoles = map[string]role{
		"saleprice": sale, "regularprice": regular, "listprice": regular, "strikethroughprice": struckThrough,
		"msrp": struckThrough, "srp": struckThrough, "minimumadvertisedprice": struckThrough,
	}
	feeTypes   = set("ActivationFee Downpayment CleaningFee")
	pieceUnits = set("c62 h87 ea each piece pc pcs item unit stk stück pièce pezzo")
)

// part is one amount of an offer: its own price, or that of a specification.
type part struct {
	priceText
	role      role
	own       bool // the offer's own price
	compound  int  // numbers the compound price that it is a component of
	name      string
	condition string    // who qualifies, or for which quantity
	eligible  condition // the same, where that is said of the whole offer
	inferred  bool      // period comes from billingDuration
	lasts     string    // billingDuration
	starts    string    // billingStart
	validFrom string
	validTo   string
	disputed  bool
	steps     []part // the prices that follow this one, in order
	// unreadDates holds validity dates as written, by field name.
	unreadDates map[string]string
}

// partsOf lists the amounts of a trimmed offer.
func partsOf(offer object) []part {
	r := partReader{mark: text(offer[DecimalMark])}
	// A specification without an amount describes the offer's own price.
	described, eligible := part{}.with(offer), conditionOf(offer)
	for _, value := range extract.Values(offer["priceSpecification"]) {
		if spec, _ := value.(object); !(node{own: spec}).has("price", "minPrice", "priceComponent") {
			described, eligible = described.with(spec), eligible.and(conditionOf(spec))
		}
	}
	described.own, described.name, described.condition, described.eligible = true, "", "", eligible
	r.readAmounts(offer, described)
	around := part{eligible: conditionOf(offer), validFrom: described.validFrom, validTo: described.validTo, unreadDates: described.unreadDates}
	around.currency, around.vat = described.currency, described.vat
	r.readSpecifications(offer["priceSpecification"], around)
	return r.parts
}

// recurs reports whether a trimmed offer has a price that is paid by period.
func recurs(offer object) bool {
	return slices.ContainsFunc(partsOf(offer), func(p part) bool { return p.period != "" || p.billed != "" })
}

type partReader struct {
	mark      string
	compounds int
	parts     []part
}

// maxParts bounds the amounts of one offer, which are compared with each other.
const maxParts = 2 * maxValues

func (r *partReader) readSpecifications(specifications any, around part) {
	for _, value := range extract.Values(specifications) {
		spec, _ := value.(object)
		p := around.with(spec)
		if spec["priceComponent"] == nil {
			r.readAmounts(spec, p)
			continue
		}
		total := p
		total.own = true
		r.readAmounts(spec, total)
		r.compounds++
		p.compound, p.name = r.compounds, ""
		r.readSpecifications(spec["priceComponent"], p)
	}
}

// readAmounts adds a part for the amount in o. Where o gives several different
// ones, each is added as disputed.
func (r *partReader) readAmounts(o object, described part) {
	start := len(r.parts)
	for _, property := range []string{"price", "lowPrice", "minPrice"} {
		for _, value := range extract.Values(o[property]) {
			written, ok := readPrice(value, r.mark)
			if !ok {
				continue
			}
			if written = written.as(described.role); property != "price" {
				high, _ := readPrice(cmp.Or(first(o["highPrice"]), first(o["maxPrice"])), r.mark)
				if written.from = high.amount != written.amount; written.from {
					written.high = high.amount
				}
			}
			r.add(described.priced(written), start)
			if written.rival != "" {
				written.amount = written.rival
				r.add(described.priced(written), start)
			}
		}
		if len(r.parts) > start {
			return
		}
	}
}

func (r *partReader) add(p part, start int) {
	siblings := r.parts[start:]
	if len(r.parts) >= maxParts || slices.ContainsFunc(siblings, func(other part) bool { return other.amount == p.amount }) {
		return
	}
	if len(siblings) > 0 {
		siblings[0].disputed, p.disputed = true, true
	}
	r.parts = append(r.parts, p)
}

// priced joins what the properties say with what the price's own text says.
func (p part) priced(written priceText) part {
	described := p.priceText
	if p.inferred && (written.period != "" || written.billed != "") {
		described.period, p.inferred = "", false
	}
	p.disputed = differ(described.currency, written.currency) || differ(described.period, written.period) ||
		(written.period == "" && described.period != "" && compareDurations(written.billed, described.period) > 0)
	p.priceText = written
	p.currency = cmp.Or(described.currency, written.currency)
	p.period = cmp.Or(described.period, written.period)
	p.unit = cmp.Or(described.unit, written.unit)
	p.vat = cmp.Or(described.vat, written.vat)
	return p
}

// differ reports whether two values are both known and not the same.
func differ(a, b string) bool { return a != "" && b != "" && a != b }
