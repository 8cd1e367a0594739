package offer

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

const (
	// maxDigits bounds an amount's length, and with it the cost of arithmetic.
	maxDigits = 32
	// maxWritten leaves room for all the decimals of a binary floating-point number.
	maxWritten = 80
	// maxDecimals is the most that a person writes. More come from a program.
	maxDecimals = 10
)

// readings returns each amount that a written number can mean: one if it is
// clear, two for "1.015", none if it is malformed. The number holds digits and
// the separators . , and ' only. whole says that it was closed by a dash, as
// in "1.299.–". mark is the decimal mark, or "" if that is unknown.
func readings(number string, whole bool, mark string) []string {
	if len(number) > maxWritten {
		return nil
	}
	var found []string
	for _, candidate := range []string{".", ","} {
		if mark != "" && mark != candidate {
			continue
		}
		integer, fraction, hasFraction := strings.Cut(number, candidate)
		if hasFraction && (whole || strings.ContainsAny(fraction, ".,'")) {
			continue
		}
		if digits, ok := ungroup(integer); ok {
			if amount := withoutNoise(canonical(digits, fraction)); len(amount) <= maxDigits && !slices.Contains(found, amount) {
				found = append(found, amount)
			}
		}
	}
	return found
}

// ungroup removes thousands separators, if they stand where such separators do.
func ungroup(integer string) (digits string, ok bool) {
	at := strings.IndexAny(integer, ".,'")
	if at < 0 {
		return integer, true
	}
	separator := integer[at : at+1]
	groups := strings.Split(integer, separator)
	if at == 0 || at > 3 || integer[0] == '0' || len(groups[len(groups)-1]) != 3 {
		return "", false
	}
	for _, group := range groups[1:] {
		indian := len(group) == 2 && separator == "," && at < 3 // 1,23,456
		if len(group) != 3 && !indian {
			return "", false
		}
	}
	digits = strings.Join(groups, "")
	return digits, !strings.ContainsAny(digits, ".,'")
}

// canonical prints an amount with at least two decimals and no needless zeros.
func canonical(integer, fraction string) string {
	if integer = strings.TrimLeft(integer, "0"); integer == "" {
		integer = "0"
	}
	fraction = strings.TrimRight(fraction, "0")
	return integer + "." + fraction + "00"[min(len(fraction), 2):]
}

// jsonAmount reads a JSON number, whose grammar leaves no doubt about the mark.
func jsonAmount(number json.Number) (amount string, ok bool) {
	if len(number) > maxWritten {
		return "", false
	}
	d, err := decimal.NewFromString(number.String())
	if err != nil || d.IsNegative() || d.Exponent() > maxDigits || d.Exponent() < -maxWritten {
		return "", false
	}
	if amount = withoutNoise(printAmount(d)); len(amount) > maxDigits {
		return "", false
	}
	return amount, true
}

func printAmount(d decimal.Decimal) string {
	integer, fraction, _ := strings.Cut(d.String(), ".")
	return canonical(integer, fraction)
}

// withoutNoise undoes what binary floating point adds: 299.99000000000001 and
// 19.989999771118164, which went through 32 bits, are 299.99 and 19.99.
func withoutNoise(amount string) string {
	if len(amount)-strings.IndexByte(amount, '.')-1 <= maxDecimals {
		return amount
	}
	exact := amountOf(amount)
	for _, float := range []struct{ places, precision int32 }{{2, -7}, {6, -14}} {
		if rounded := exact.Round(float.places); rounded.Sub(exact).Abs().LessThanOrEqual(exact.Shift(float.precision)) {
			return printAmount(rounded)
		}
	}
	return amount
}

// compareAmounts orders canonical amounts by value, an absent one first.
func compareAmounts(a, b string) int {
	if longer := strings.IndexByte(a, '.') - strings.IndexByte(b, '.'); longer != 0 {
		return longer
	}
	return strings.Compare(a, b)
}
