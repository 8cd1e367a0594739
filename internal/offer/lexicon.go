package offer

import (
	"strconv"
	"strings"
)

// class is a set of the jobs that a word can have in a price text.
type class uint64

const (
	neutral     class = 1 << iota // says nothing about who pays what
	withWord                      // "mit"
	planWord                      // "Abo", which is a condition after "mit"
	article                       // is no unit after "per"
	fromWord                      // "ab"
	rangeWord                     // "bis" between two amounts
	ceiling                       // "bis zu"
	regularWord                   // "statt"
	afterWord                     // "danach"
	pastWord                      // "nach", before a duration
	freeWord                      // "gratis"
	waiver                        // "entfällt"
	noneWord                      // "keine"
	onceWord                      // "einmalig"
	discount                      // "Rabatt"
	shipping                      // "Versand"
	scale                         // gives an amount another magnitude than its digits say
	quantity                      // follows a number that is not an amount
	perWord                       // stands before a period
	unitWord                      // stands before a period or another unit
	billedWord                    // "billed", beside a period
	vatWord                       // "MwSt."
	included                      // "inkl."
	excluded                      // "zzgl."
	firstWord                     // "ersten"
	duringWord                    // "während"
	ordinalEnd                    // the "th" of "13th"
	orWord                        // "oder"
	termWord                      // "Mindestlaufzeit"
	noticeWord                    // "Kündigungsfrist"
	cancelWord                    // "kündbar"
	anytime                       // "jederzeit"
	setupWord                     // names a one-off fee
	feeWord                       // a fee of any kind, which may be the price itself
)

// meaning is all that is known about a word or sign, so that a token is looked up once.
type meaning struct {
	text       string
	class      class
	timeUnit   string // as duration takes it
	period     string // of "monatlich"
	count      int    // of "zwölf" or "zweiten"
	ordinal    bool
	isCurrency bool
	currency   string // empty for a sign that several currencies share
}

var (
	lexicon   = newLexicon()
	noMeaning = &meaning{}
)

func newLexicon() map[string]*meaning {
	entries := map[string]*meaning{}
	entry := func(word string) *meaning {
		if entries[word] == nil {
			entries[word] = &meaning{text: word}
		}
		return entries[word]
	}
	for c, words := range wordsByClass {
		for word := range strings.FieldsSeq(words) {
			entry(word).class |= c
		}
	}
	for word, unit := range timeUnits {
		entry(word).timeUnit = unit
	}
	for word, period := range periodAdverbs {
		entry(word).period = period
	}
	for word, code := range currencySigns {
		entry(word).isCurrency, entry(word).currency = true, code
	}
	for word, count := range numberWords {
		count, entry(word).ordinal = strings.CutSuffix(count, ".")
		entry(word).count, _ = strconv.Atoi(count)
	}
	return entries
}

var (
	setupCompound = &meaning{class: setupWord | feeWord}
	feeCompound   = &meaning{class: feeWord}
	termCompound  = &meaning{class: termWord}
)

// compoundMeaning reads a German compound, such as "Aufschaltpauschale", by its parts.
func compoundMeaning(word string) *meaning {
	for _, ending := range feeEndings {
		if stem, ok := strings.CutSuffix(word, ending); ok {
			if setupStems[strings.TrimSuffix(stem, "s")] || setupStems[stem] {
				return setupCompound
			}
			return feeCompound
		}
	}
	if strings.HasSuffix(word, "laufzeit") || strings.HasSuffix(word, "vertragsdauer") || strings.HasSuffix(word, "bindung") && word != "verbindung" {
		return termCompound
	}
	return noMeaning
}

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

// table inverts lists of words, so that each word leads to its meaning.
func table(wordsByMeaning map[string]string) map[string]string {
	meanings := map[string]string{}
	for meaning, words := range wordsByMeaning {
		for word := range strings.FieldsSeq(words) {
			meanings[word] = meaning
		}
	}
	return meanings
}
