package facts

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/offer"
)

// story is one offer's life, with no store.
type story struct {
	*testing.T
	Case
	feed []string
	// looked is the name of the reading that was held when somebody last looked.
	looked string
}

// act is something that the site or a person does. It returns a person's error.
type act func(*story) error

func (s *story) apply(e Edit) {
	s.Offer, s.History = *e.Offer, append(s.History, e.Prices...)
	for _, c := range e.Changes {
		s.feed = append(s.feed, strings.TrimSpace(string(c.Kind)+" "+decode(cmp.Or(c.New, c.Old)).Price))
	}
}

func read(syntax extract.Syntax, place, text string) offer.Offer {
	o := offer.ReadPhrase("CHF "+text, "").Offer("M", offer.Source{Syntax: syntax, Place: place, Text: text})
	return offer.Keyed([]offer.Offer{o})[0]
}

// gives lets a day pass, after which the site gives these readings.
func gives(readings ...offer.Offer) act {
	return func(s *story) error {
		s.Now = s.Now.Add(24 * time.Hour)
		found := append([]offer.Offer{}, readings...)
		for i := 0; len(found) > 1 && i < len(found); i++ {
			found[i].Doubt = offer.SourcesDisagree
		}
		var stored Stored
		if s.Offer.ID != "" {
			stored.Offers = []Offer{s.Offer}
		}
		r := Reading{Visit: Visit{Now: s.Now, Settings: Settings{MaxJump: s.MaxJump, MaxAge: s.MaxAge}}, Content: Content{Offers: found}}
		edits := Compare(r, stored).Decide(Holders{}).Edits
		require.LessOrEqual(s, len(edits), 1)
		for _, edit := range edits {
			s.apply(edit)
		}
		return nil
	}
}

func marked(text string) act       { return gives(read(extract.JSONLD, "", text)) }
func shown(place, text string) act { return gives(read(extract.Text, place, text)) }

func look(s *story) error {
	views := s.Offer.Views(s.Now, s.MaxAge)
	s.looked = views[len(views)-1].Version()
	return nil
}

// does takes a decision; values are fields and what is typed for them, in turn.
func does(who string, decide func(Review, Case) (Ruling, error), approve bool, values ...string) act {
	return func(s *story) error {
		r := Review{By: who, Approve: approve, Reading: s.looked, Values: offer.Correction{}}
		for i := 0; i < len(values); i += 2 {
			r.Values[offer.Field(values[i])] = values[i+1]
		}
		ruling, err := decide(r, s.Case)
		if err == nil {
			s.apply(ruling.Edit)
		}
		return err
	}
}

func approves(who string, values ...string) act { return does(who, Review.Decide, true, values...) }
func rejects(who string) act                    { return does(who, Review.Decide, false) }
func corrects(values ...string) act             { return does("A", Review.Correct, false, values...) }

var retracts = does("A", Review.Retract, false)

func approvesHost(s *story) error {
	if ruling, ok := (Review{By: "A"}).DecideFirstReading(s.Case, time.Time{}); ok {
		s.apply(ruling.Edit)
	}
	return nil
}

func TestReview(t *testing.T) {
	byRule := func(text string) offer.Offer { return read(extract.Selector, "", text) }
	byMarkup := func(text string) offer.Offer { return read(extract.JSONLD, "", text) }
	inStock, disputed := byMarkup("1,015"), byRule("67")
	inStock.Availability, disputed.Doubt = "InStock", offer.SourcesDisagree
	forgets := func(s *story) error { s.Offer.Standing = ""; return nil }
	for name, c := range map[string]struct {
		acts []act
		// refused is the error of the last act; feed and history are checked if set.
		want, refused, feed, history string
	}{
		"text is held once": {acts: []act{shown("a", "10")}, want: "10.00 held first_reading"},
		"and then checked as usual": {acts: []act{shown("a", "10"), approvesHost, shown("a", "11"), shown("a", "20")},
			want: "11.00 verified, 20.00 held price_jump", feed: "added 10.00, changed 11.00"},
		"text from another place is held again": {acts: []act{shown("a", "10"), approvesHost, shown("b", "11")}, want: "10.00 verified, 11.00 held first_reading"},
		"unless it says the same":               {acts: []act{shown("a", "10"), approvesHost, shown("b", "10")}, want: "10.00 verified"},
		"a host's approval leaves a jump":       {acts: []act{marked("10"), shown("a", "20"), approvesHost}, want: "10.00 verified, 20.00 held price_jump"},
		"and a doubt":                           {acts: []act{shown("a", "10 mit Karte"), approvesHost}, want: "10.00 held unknown_condition"},

		"a rejection outlasts a return": {acts: []act{marked("40"), marked("60"), rejects("A"), marked("40"), marked("60")}, want: "40.00 verified, 60.00 rejected"},
		"but not a climb": {acts: []act{marked("40"), marked("60"), rejects("A"), marked("40"), marked("47"), marked("55"), marked("60")},
			want: "60.00 verified"},
		"the history has every step": {acts: []act{marked("40"), marked("80"), marked("40")}, want: "40.00 verified",
			history: "40.00 verified, 80.00 held, 40.00 verified", feed: "added 40.00"},

		"a double click":        {acts: []act{marked("10"), marked("20"), look, approves("A"), approves("A")}, want: "20.00 verified", history: "10.00 verified, 20.00 held, 20.00 verified"},
		"one with a value":      {acts: []act{marked("1,015"), look, approves("A", "price", "1015"), approves("A", "price", "1015")}, want: "1015.00 verified", feed: "added 1015.00"},
		"but not another value": {acts: []act{marked("1,015"), look, approves("A", "price", "1015"), approves("A", "price", "1016")}, want: "1015.00 verified", refused: "A approved it"},
		"approval after an unseen rejection": {acts: []act{marked("10"), marked("20"), look, rejects("A"), approves("B")},
			want: "10.00 verified, 20.00 rejected", refused: "A rejected it"},
		"approval after a seen one":                 {acts: []act{marked("10"), marked("20"), rejects("A"), look, approves("B")}, want: "20.00 verified"},
		"rejection after an unseen approval":        {acts: []act{marked("10"), marked("20"), look, approves("A"), rejects("B")}, want: "20.00 verified", refused: "A approved it"},
		"a bare ID after an unseen change":          {acts: []act{marked("10"), marked("20"), marked("30"), approves("A")}, want: "10.00 verified, 30.00 held price_jump", refused: "changed while it waited"},
		"correction after an unseen one":            {acts: []act{marked("10"), look, corrects("price", "11"), corrects("price", "12")}, want: "11.00 verified", refused: "A corrected it"},
		"a typo beside the verified price":          {acts: []act{marked("1000"), marked("1,015"), approves("A", "price", "101.5")}, want: "1000.00 verified, held ambiguous_amount", refused: "101.50 is more than 20% from 1000.00"},
		"a typo beside the site's text":             {acts: []act{marked("1,015"), approves("A", "price", "10150")}, want: "held ambiguous_amount", refused: "confirm"},
		"a correction lasts":                        {acts: []act{marked("10"), corrects("price", "100"), marked("10"), marked("50"), marked("10")}, want: "100.00 verified", feed: "added 10.00, changed 100.00"},
		"until the site's text changes":             {acts: []act{marked("10"), corrects("price", "11"), marked("12"), marked("10")}, want: "10.00 verified"},
		"another field's outlasts a price":          {acts: []act{marked("10"), corrects("period", "month"), marked("11")}, want: "11.00 verified"},
		"a correction is of the latest price":       {acts: []act{marked("10"), marked("1,015"), corrects("price", "1015"), marked("1,015")}, want: "1015.00 verified"},
		"one from the first store format lasts too": {acts: []act{marked("1,015"), approves("A", "price", "1015"), forgets, marked("1,015"), gives(inStock)}, want: "1015.00 verified"},
		"one from before disputes were joined too":  {acts: []act{gives(disputed), approves("A"), gives(byRule("67"), byMarkup("79")), gives(byRule("66"), byMarkup("79"))}, want: "66.00 verified"},
		"an added fee can be removed":               {acts: []act{marked("10"), corrects("fees.Setup", "5"), corrects("fees.Setup", ""), marked("11")}, want: "11.00 verified"},

		"a retraction lasts":        {acts: []act{marked("10"), retracts, retracts, marked("10")}, want: "10.00 rejected retracted", feed: "added 10.00, withdrawn 10.00"},
		"through a new price":       {acts: []act{marked("10"), retracts, marked("11")}, want: "11.00 held retracted"},
		"and a correction":          {acts: []act{marked("10"), retracts, corrects("price", "30"), marked("10")}, want: "30.00 rejected retracted"},
		"until it is approved":      {acts: []act{marked("10"), retracts, corrects("price", "30"), approves("B"), marked("10")}, want: "30.00 verified", feed: "added 10.00, withdrawn 10.00, added 30.00"},
		"it leaves a held one held": {acts: []act{marked("10"), marked("20"), retracts}, want: "20.00 held price_jump"},
		"nothing is there to take":  {acts: []act{marked("1,015"), retracts}, want: "held ambiguous_amount", refused: "not published"},

		"a dispute needs a choice": {acts: []act{gives(byRule("67"), byMarkup("79")), approves("A")}, want: "67.00 held sources_disagree, 79.00 held sources_disagree", refused: "name the right one"},
		"its price makes it":       {acts: []act{gives(byRule("67"), byMarkup("79")), approves("A", "price", "67"), gives(byMarkup("80"), byRule("66"))}, want: "66.00 verified"},
		"or the other's rejection": {acts: []act{gives(byRule("67"), byMarkup("79")), look, rejects("A"), gives(byRule("67"), byMarkup("79"))}, want: "67.00 held sources_disagree, 79.00 rejected"},
		"both can be rejected":     {acts: []act{gives(byRule("67"), byMarkup("79")), rejects("A"), gives(byRule("67"), byMarkup("79"))}, want: "67.00 rejected, 79.00 rejected"},
		"a third source reopens it": {acts: []act{gives(byRule("67"), byMarkup("79")), approves("A", "price", "67"), gives(byRule("67"), read(extract.OpenGraph, "", "70"))},
			want: "67.00 verified, 67.00 held sources_disagree, 70.00 held sources_disagree"},
		"the overruled source alone is held": {acts: []act{gives(byRule("67"), byMarkup("79")), approves("A", "price", "67"), marked("79")}, want: "67.00 verified, 79.00 held overruled_source"},
		"until it is approved in turn":       {acts: []act{gives(byRule("67"), byMarkup("79")), approves("A", "price", "67"), marked("79"), approves("A"), marked("78")}, want: "78.00 verified"},
	} {
		t.Run(name, func(t *testing.T) {
			s := &story{T: t, Case: Case{Now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), MaxAge: 30 * 24 * time.Hour, MaxJump: 0.2}}
			for i, act := range c.acts {
				err := act(s)
				if !s.Offer.Frozen {
					s.Offer.ConfirmedAt = s.Now // the store gives it its page's date
				}
				if i == len(c.acts)-1 && c.refused != "" {
					require.ErrorIs(t, err, ErrReview)
					require.ErrorContains(t, err, c.refused)
				} else {
					require.NoError(t, err, "act %d", i)
				}
			}
			var views, steps []string
			for _, v := range s.Offer.Views(s.Now, s.MaxAge) {
				views = append(views, strings.TrimSpace(v.Price+" "+string(v.Status)+" "+string(v.Reason)))
			}
			for _, p := range s.History {
				steps = append(steps, p.Step().Price+" "+string(p.Status))
			}
			require.Equal(t, c.want, strings.Join(views, ", "))
			for want, got := range map[string][]string{c.feed: s.feed, c.history: steps} {
				if want != "" {
					require.Equal(t, want, strings.Join(got, ", "))
				}
			}
		})
	}
}
