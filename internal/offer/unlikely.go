package offer

import (
	"regexp"
	"slices"
	"strings"
)

var writtenNumber = regexp.MustCompile(`[0-9]+(?:[.,'][0-9]+)*`)

// Unlikely finds an amount that a person may have mistyped in correcting a reading.
// It is further than maxJump from the amount that was read, and from the last
// verified one. Where there is neither, the numbers in the site's text stand in.
// An amount that a doubtful text can mean is never mistyped.
// The result's Old is what it was compared with.
func Unlikely(read, corrected Offer, lastVerified *Offer, maxJump float64) (Difference, bool) {
	var verified map[Field]string
	if lastVerified != nil {
		verified = lastVerified.stated()
	}
	for _, d := range Differences(read, corrected) {
		if d.New == "" || d.Field != FieldPrice && d.Field != FieldPriceAfter && !strings.HasPrefix(string(d.Field), feePrefix) {
			continue
		}
		known := slices.DeleteFunc([]string{verified[d.Field], d.Old}, func(amount string) bool { return !plainAmount.MatchString(amount) })
		if d.Old != "" && !plainAmount.MatchString(d.Old) {
			if written := amountsIn(read.SiteText(d.Field)); slices.Contains(written, d.New) {
				continue
			} else if len(known) == 0 {
				known = written
			}
		}
		isNear := func(amount string) bool { return !jumps(amountOf(amount), amountOf(d.New), maxJump) }
		if len(known) > 0 && !slices.ContainsFunc(known, isNear) {
			return Difference{d.Field, strings.Join(slices.Compact(known), " or "), d.New}, true
		}
	}
	return Difference{}, false
}

// amountsIn returns all that the first numbers in a text can mean.
func amountsIn(text string) (amounts []string) {
	for _, number := range writtenNumber.FindAllString(strings.ReplaceAll(text, "’", "'"), 8) {
		amounts = append(amounts, readings(number, false, "")...)
	}
	return amounts
}
