package offer

import (
	"strings"

	"github.com/galateo-crawler/galateo/internal/wordmap"
)

// Readings returns each amount that a written number can mean: one if it is
// clear, two for "1.015", none if it is malformed. The number holds digits and
// the separators . , and ' only. whole says that a dash closed it, as in
// "1.299.–". mark is the decimal mark, or "" if that is unknown.
func Readings(number string, whole bool, mark string) []string { return readings(number, whole, mark) }

// CompareAmounts orders the amounts of offers by value, an absent one first.
func CompareAmounts(a, b string) int { return compareAmounts(a, b) }

var signs = wordmap.New(currencySigns)

// CurrencySign reports whether one word or sign names a currency. The code is
// "" for signs that several currencies share, such as $.
func CurrencySign(sign string) (code string, ok bool) {
	if code, ok := signs.FindLower(sign); ok {
		return code, true
	}
	if len(sign) == 3 && sign == strings.ToUpper(sign) && isCurrencyCode(strings.ToLower(sign)) {
		return sign, true
	}
	return "", false
}
