package facts

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/galateo-crawler/galateo/internal/offer"
)

// An offer that takes a vanished one's place is judged against it, so that a new
// name is no way round the price checks.

// vacancy is a stored offer that a reading lacks.
type vacancy struct {
	Offer
	last *offer.Offer
	// fate is what the reading does to it, if it is ours to change.
	fate Fate
	ours bool
	// open says that it has left the page, so that any new offer may have taken
	// its place, and filled that one has.
	open, filled bool
	// wanted says that the operator's own change makes it go, or that another page has it.
	wanted bool
}

func (v *vacancy) isLoss() bool {
	return v.ours && v.fate != Keep && v.Shown != "" && !v.filled && !v.wanted
}

// newcomer is an extracted offer that has no price to be judged against.
type newcomer struct {
	*offer.Offer
	state *Offer
}

func (n newcomer) takes(v *vacancy) {
	n.state.Baseline, v.filled = cmp.Or(v.Shown, v.Baseline), true
	if v.standing().Retracted {
		n.state.change(func(s *standing) { s.Retracted = true })
	}
}

// succeed gives newcomers their baselines: first by name, then from the offers
// that left last.
func (d *decision) succeed(edits []Edit, vacancies []*vacancy) {
	vacancies = slices.DeleteFunc(slices.Clone(vacancies), func(v *vacancy) bool { return v.last == nil })
	if len(vacancies) == 0 {
		return
	}
	var newcomers []newcomer
	for i, edit := range edits {
		if o := edit.Offer; o != nil && o.Shown == "" && o.Baseline == "" && (edit.Op != Update || o.Hidden()) {
			newcomers = append(newcomers, newcomer{&d.extracted[i], o})
		}
	}
	succeedByName(newcomers, vacancies)
	// In a list of products, codes tell one from another.
	byCode := len(d.Offers) > 1 && !slices.ContainsFunc(vacancies, func(v *vacancy) bool { return v.last.SKU == "" })
	newcomers = slices.DeleteFunc(newcomers, func(n newcomer) bool { return byCode && n.SKU != "" })
	open := map[time.Time][]*vacancy{}
	for _, v := range vacancies {
		if left := cmp.Or(v.WithdrawnAt, d.Now); v.open && !v.filled {
			open[left] = append(open[left], v)
		}
	}
	for _, left := range slices.Backward(slices.SortedFunc(maps.Keys(open), time.Time.Compare)) {
		newcomers = slices.DeleteFunc(newcomers, func(n newcomer) bool { return n.state.Baseline != "" })
		succeedByPrice(newcomers, open[left], d.MaxJump)
	}
}

// commonWord is how many vacancies may share a word that still points to one of
// them. It keeps the search linear.
const commonWord = 20

// succeedByName pairs those whose names have at least half their words in common,
// the most alike first.
func succeedByName(newcomers []newcomer, vacancies []*vacancy) {
	type likeness struct {
		newcomer, vacancy int
		share             float64
	}
	having, names := map[string][]int{}, make([][]string, len(vacancies))
	for j, v := range vacancies {
		names[j] = nameWords(*v.last)
		for _, word := range names[j] {
			having[word] = append(having[word], j)
		}
	}
	var pairs []likeness
	for i, n := range newcomers {
		words := nameWords(*n.Offer)
		for _, word := range words {
			if len(having[word]) > commonWord {
				continue
			}
			for _, j := range having[word] {
				if share := shareInCommon(words, names[j]); share >= 0.5 {
					pairs = append(pairs, likeness{i, j, share})
				}
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b likeness) int { return cmp.Compare(b.share, a.share) })
	for _, p := range pairs {
		if n, v := newcomers[p.newcomer], vacancies[p.vacancy]; n.state.Baseline == "" && !v.filled && v.WithdrawnWhy != succeeded {
			n.takes(v)
		}
	}
}

// nameWords returns up to 20 of an offer's words, sorted.
func nameWords(o offer.Offer) []string {
	words := strings.FieldsFunc(strings.ToLower(o.Name+" "+o.Variant), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	words = words[:min(len(words), 20)]
	slices.Sort(words)
	return slices.Compact(words)
}

func shareInCommon(a, b []string) float64 {
	both := 0
	for _, word := range a {
		if _, found := slices.BinarySearch(b, word); found {
			both++
		}
	}
	return float64(both) / float64(len(a)+len(b)-both)
}

// succeedByPrice pairs first those that would pass the checks, so that plans that
// are only renamed are not held, and then the rest in order of price.
func succeedByPrice(newcomers []newcomer, vacancies []*vacancy, maxJump float64) {
	slices.SortStableFunc(newcomers, func(a, b newcomer) int { return offer.CompareAmounts(a.Price, b.Price) })
	slices.SortStableFunc(vacancies, func(a, b *vacancy) int { return offer.CompareAmounts(a.last.Price, b.last.Price) })
	for i, j := 0, 0; i < len(newcomers) && j < len(vacancies); {
		switch n, v := newcomers[i], vacancies[j]; {
		case offer.Judge(v.last, *n.Offer, maxJump) == "":
			n.takes(v)
			i, j = i+1, j+1
		case offer.CompareAmounts(n.Price, v.last.Price) < 0:
			i++
		default:
			j++
		}
	}
	vacancies = slices.DeleteFunc(vacancies, func(v *vacancy) bool { return v.filled })
	for _, n := range newcomers {
		if n.state.Baseline == "" && len(vacancies) > 0 {
			n.takes(vacancies[0])
			vacancies = vacancies[1:]
		}
	}
}
