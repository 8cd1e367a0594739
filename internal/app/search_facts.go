package app

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/store"
)

// A search matches its words against what a person is shown. The store knows only
// the stored JSON, so it finds the candidates, and the paging is done here.

// OfferReadings are the readings of one offer, the verified one first.
type OfferReadings []facts.View

// FindOffers returns one page of the offers that a filter chooses.
func FindOffers(ctx context.Context, s *store.Store, filter store.OfferFilter) ([]OfferReadings, error) {
	found := newSearch[OfferReadings](&filter.Filter)
	filter.Words = slices.DeleteFunc(filter.Words, func(word string) bool { return strings.Contains(conditionWords, word) })
	var readings OfferReadings
	flush := func() error {
		whole := readings
		if readings = nil; whole == nil {
			return nil
		}
		return found.consider(whole, whole.shownText)
	}
	err := s.Offers.List(ctx, filter, func(v facts.View) (err error) {
		if readings != nil && readings[0].ID != v.ID {
			err = flush()
		}
		readings = append(readings, v)
		return err
	})
	if err == nil {
		err = flush()
	}
	return found.result(err)
}

func (r OfferReadings) shownText() (texts []string) {
	for _, v := range r {
		texts = append(texts, Price(v.Offer), Conditions(v.Offer))
		for _, value := range v.Values() {
			texts = append(texts, value.Value)
		}
		for _, source := range v.Sources {
			texts = append(texts, source.URL, source.Text)
		}
	}
	return texts
}

// FindRecords returns one page of the records that a filter chooses.
func FindRecords(ctx context.Context, s *store.Store, filter store.Filter) ([]store.Record, error) {
	found := newSearch[store.Record](&filter)
	return found.result(s.Records.List(ctx, filter, false, func(r store.Record) error {
		return found.consider(r, func() []string { return appendValues([]string{r.Source.URL}, gjson.ParseBytes(r.Data)) })
	}))
}

func appendValues(texts []string, value gjson.Result) []string {
	if value.Type != gjson.JSON {
		return append(texts, value.String())
	}
	for _, member := range value.ForEach {
		texts = appendValues(texts, member)
	}
	return texts
}

// search gathers a page of the rows that have all its words.
type search[T any] struct {
	words       []string
	skip, limit int
	rows        []T
}

var errPageFull = errors.New("the page is full")

// newSearch takes over the filter's text and, if that has words, its paging.
func newSearch[T any](filter *store.Filter) *search[T] {
	s := &search[T]{words: strings.Fields(folded(filter.Text))}
	if len(s.words) > 0 {
		s.skip, s.limit, filter.Offset, filter.Limit = filter.Offset, filter.Limit, 0, 0
		// JSON may escape all else.
		filter.Words = strings.FieldsFunc(folded(filter.Text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	filter.Text = ""
	return s
}

func (s *search[T]) consider(row T, shown func() []string) error {
	if len(s.words) > 0 {
		text := strings.ToLower(strings.Join(shown(), "\n"))
		if slices.ContainsFunc(s.words, func(word string) bool { return !strings.Contains(text, word) }) {
			return nil
		}
	}
	if s.skip > 0 {
		s.skip--
	} else if s.rows = append(s.rows, row); len(s.rows) == s.limit {
		return errPageFull
	}
	return nil
}

func (s *search[T]) result(err error) ([]T, error) {
	if errors.Is(err, errPageFull) {
		err = nil
	}
	return s.rows, err
}
