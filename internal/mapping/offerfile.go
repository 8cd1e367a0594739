package mapping

import (
	"errors"
	"fmt"
	"strings"

	"github.com/galateo-crawler/galateo/internal/offer"
)

// maxNamedColumns bounds the fees and terms of an offer file.
const maxNamedColumns = 50

// offerFileFields returns the mapping that an offer file's header implies, and
// the headings that mean nothing.
func offerFileFields(header []string) (fields map[string]string, ignored []string) {
	fields = map[string]string{}
	named := 0
	for _, heading := range header {
		column := columnName(heading)
		kind, name, _ := strings.Cut(column, "_")
		switch {
		case column == "name" || column == "sku" || column == "url" || (spellings[column] && !isNamedValues(column)):
			fields[column] = column
		case (kind == "fee" || kind == "term") && name != "" && !strings.ContainsAny(name, ".[") && named < maxNamedColumns:
			fields[kind+"s."+name] = column
			named++
		case column != "":
			ignored = append(ignored, clean(heading))
		}
	}
	return fields, ignored
}

var totalWords = set("total totals sum summe gesamt totale somme")

// rowCheck returns a test of the cells whose meaning is known, so that a row that
// has slipped or was mistyped is refused. An offer file needs a name and a price in each.
func rowCheck(fields map[string]string, offerFile bool) func(row) error {
	keys := sortedKeys(fields)
	return func(r row) error {
		isEmpty := func(key string) bool { return fields[key] == "" || r.cell(fields[key]) == "" }
		if !isEmpty("name") && totalWords[strings.ToLower(strings.TrimSuffix(r.cell(fields["name"]), ":"))] &&
			isEmpty("sku") && isEmpty("period") {
			return errors.New("this looks like a row of totals; remove it, or give the plan a sku")
		}
		for _, key := range keys {
			cell := r.cell(fields[key])
			if cell == "" {
				if offerFile && (key == "name" || key == "price") {
					return fmt.Errorf("the %s is empty", key)
				}
			} else if err := checkCell(strings.TrimPrefix(key, "offers."), cell); err != nil {
				return fmt.Errorf("%s: %.40q %w", fields[key], cell, err)
			}
		}
		return nil
	}
}

// checkCell's error completes a sentence that starts with the cell.
func checkCell(key, cell string) (err error) {
	if strings.HasPrefix(key, "fees.") {
		key = "setup_fee"
	}
	switch key {
	case "price", "regular_price", "intro_price", "price_after", "setup_fee":
		if !offer.HasAmount(cell) || strings.HasPrefix(cell, "#") { // "#DIV/0!" has a digit
			return errors.New("is not an amount; write it as 19.95")
		}
	case "currency", "priceCurrency":
		if offer.ParseCurrency(cell) == "" {
			return errors.New("is not a currency; write its code, such as CHF")
		}
	case "period":
		if _, ok := offer.ParsePeriod(cell); !ok {
			return errors.New("is not a period; write month, year or once")
		}
	case "minimum_term", "intro_duration":
		if offer.ParseDuration(fmt.Sprint(inMonths(cell))) == "" {
			return errors.New("is not a duration; write it as 12 months")
		}
	case "vat_included":
		if offer.ParseVAT(cell) == nil {
			return errors.New("is neither yes nor no")
		}
	case "valid_from", "valid_until", "validFrom", "validThrough", "priceValidUntil":
		_, err = offer.ParseDate(cell)
	}
	return err
}
