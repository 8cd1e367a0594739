package mapping

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/offer"
)

// spellings are the short field keys for an offer, which are also the columns of the offer file.
var spellings = set("price currency period variant provider availability regular_price intro_price intro_duration " +
	"price_after minimum_term notice_period setup_fee vat_included valid_from valid_until fees terms")

// renamed are the spellings that stand for one schema.org property.
var renamed = map[string]string{
	"currency": "priceCurrency", "variant": "name", "valid_from": "validFrom", "valid_until": "validThrough",
}

func isOfferProperty(name string) bool { return name == "offers" || name == "makesOffer" }

// isNamedValues reports the spellings whose children the operator names freely.
func isNamedValues(name string) bool { return name == "fees" || name == "terms" }

// spellOut rewrites the short keys of an offer in schema.org's terms.
func (s *shape) spellOut(o object) {
	for short, property := range renamed {
		if value := take(o, short); value != nil {
			o[property] = value
		}
	}
	if provider := take(o, "provider"); provider != nil {
		o["seller"] = provider
		if _, isObject := provider.(object); !isObject {
			o["seller"] = object{"@type": "Organization", "name": provider}
		}
	}
	terms := namedValues(take(o, "terms"))
	if minimum := take(o, "minimum_term"); minimum != nil {
		terms[offer.MinimumTerm] = inMonths(minimum)
	}
	if notice := take(o, "notice_period"); notice != nil {
		terms["notice_period"] = notice
	}
	spellOutPrices(o, terms)
	for _, name := range sortedKeys(terms) {
		appendObject(o, "additionalProperty", "PropertyValue", object{"name": name, "value": joined(terms[name])})
	}
	if s.cents {
		fromCents(o)
	}
	if s.decimalMark != "" {
		o[offer.DecimalMark] = s.decimalMark
	}
}

// spellOutPrices makes price specifications of the period and the further amounts.
func spellOutPrices(o, terms object) {
	specify := func(values object) { appendObject(o, "priceSpecification", "UnitPriceSpecification", values) }
	period, regular, fees := take(o, "period"), take(o, "regular_price"), namedValues(take(o, "fees"))
	if setup := take(o, "setup_fee"); setup != nil {
		fees["setup"] = setup
	}
	after, introDuration := take(o, "price_after"), inMonths(take(o, "intro_duration"))
	if intro := take(o, "intro_price"); hasAmount(intro) {
		o["price"], after = intro, o["price"]
	}
	specify(object{"unitText": period, "valueAddedTaxIncluded": flag(take(o, "vat_included"))})
	if !hasAmount(o["price"]) && !hasAmount(o["lowPrice"]) {
		return // a fee alone would pass for the price
	}
	start := offer.ParseDuration(fmt.Sprint(introDuration))
	if introDuration != nil && (start == "" || !hasAmount(after)) {
		terms["intro_duration"] = introDuration
	}
	if hasAmount(after) {
		if start == "" || start == offer.NoDuration {
			start = offer.AfterIntro
		}
		specify(object{"price": after, "billingStart": start, "unitText": period})
	}
	if hasAmount(regular) {
		specify(object{"price": regular, "priceType": "https://schema.org/StrikethroughPrice"})
	}
	for _, name := range sortedKeys(fees) {
		if hasAmount(fees[name]) {
			specify(object{"name": name, "price": fees[name], "priceComponentType": "https://schema.org/ActivationFee"})
		}
	}
}

// take removes a key and returns its value.
func take(o object, key string) any {
	value := o[key]
	delete(o, key)
	return value
}

func namedValues(value any) object {
	if values, ok := value.(object); ok {
		return values
	}
	return object{}
}

// appendObject adds a typed object to a property, unless all its values are nil.
func appendObject(o object, property, typ string, value object) {
	for key, inner := range value {
		if inner == nil {
			delete(value, key)
		}
	}
	if len(value) > 0 {
		value["@type"] = typ
		o[property] = extract.Unwrap(append(extract.Values(o[property]), value))
	}
}

func hasAmount(value any) bool {
	for _, one := range extract.Values(value) {
		if offer.HasAmount(fmt.Sprint(one)) {
			return true
		}
	}
	return false
}

// inMonths reads a bare number as that many months.
func inMonths(value any) any {
	if count := strings.TrimSuffix(fmt.Sprint(value), ".0"); isInteger(count) {
		return "P" + count + "M"
	}
	return value
}

func isInteger(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func flag(value any) any {
	if included := offer.ParseVAT(fmt.Sprint(value)); value != nil && included != nil {
		return *included
	}
	return nil
}

// joined makes one text of a list, since a term has one value.
func joined(value any) any {
	values, ok := value.([]any)
	if !ok {
		return value
	}
	texts := make([]string, len(values))
	for i, one := range values {
		texts[i] = fmt.Sprint(one)
	}
	return strings.Join(texts, ", ")
}

// fromCents moves the decimal point of an offer's whole amounts by two places.
func fromCents(o object) {
	for _, property := range []string{"price", "lowPrice", "highPrice", "minPrice", "maxPrice"} {
		amounts := extract.Values(o[property])
		for i, amount := range amounts {
			if digits := fmt.Sprint(amount); isInteger(digits) {
				digits = strings.TrimLeft(digits, "0")
				digits = "000"[min(len(digits), 3):] + digits
				amounts[i] = json.Number(digits[:len(digits)-2] + "." + digits[len(digits)-2:])
			}
		}
		if len(amounts) > 0 {
			o[property] = extract.Unwrap(amounts)
		}
	}
	for _, specification := range extract.Values(o["priceSpecification"]) {
		if inner, ok := specification.(object); ok {
			fromCents(inner)
		}
	}
}
