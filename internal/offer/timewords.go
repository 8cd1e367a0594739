package offer

import (
	"maps"
	"slices"
)

// TimeWords returns the units of time ("monat") and the adverbs of a period
// ("monatlich") that ReadPhrase knows, in lower case.
func TimeWords() (units, adverbs []string) {
	return slices.Sorted(maps.Keys(timeUnits)), slices.Sorted(maps.Keys(periodAdverbs))
}
