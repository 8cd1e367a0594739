package product

import (
	_ "embed"
	"encoding/json"
	"math"
	"slices"
	"sync"

	"github.com/galateo-crawler/galateo/internal/visible"
)

// The model is a softmax over a page's amounts and one more choice, that none of
// them is the price. `go run ./internal/product/train` fits its weights.

//go:embed weights.json
var weightsFile []byte

// Weight is a feature's name, and the weight that training starts from and is drawn to.
type Weight struct {
	Name  string
	Prior float64
}

// Weights lists the features by Feature.ID.
var Weights []Weight

func define(name string, prior float64) (id int) {
	Weights = append(Weights, Weight{name, prior})
	return len(Weights) - 1
}

// senseFeatures has one feature for each of some senses.
type senseFeatures struct {
	all sense
	id  [32]int
}

func defineSenses(prefix string, priors map[sense]float64) *senseFeatures {
	features := new(senseFeatures)
	for bit, name := range senseNames {
		if prior, ok := priors[1<<bit]; ok {
			features.all, features.id[bit] = features.all|1<<bit, define(prefix+":"+name, prior)
		}
	}
	return features
}

var priors = sync.OnceValue(func() (weights []float64) {
	for _, w := range Weights {
		weights = append(weights, w.Prior)
	}
	return weights
})

var trained = sync.OnceValue(func() []float64 {
	var byName map[string]float64
	_ = json.Unmarshal(weightsFile, &byName) // a test checks the file
	weights := make([]float64, len(Weights))
	for id, w := range Weights {
		weights[id] = byName[w.Name]
	}
	return weights
})

// Feature is one thing that is known of a choice.
type Feature struct {
	ID    int
	Value float64
}

// Choice is an amount that may be the main product's price, or "" for none.
type Choice struct {
	Value    string
	Features []Feature

	amount *candidate
}

// Choices returns what the model chooses from. The last is the choice of none.
func Choices(p *visible.Page) []Choice {
	l := newLayout(p)
	return l.choices(l.candidates())
}

func (l *layout) choices(all []candidate) []Choice {
	l.describe(all)
	choices := make([]Choice, 0, len(all)+1)
	for i := range all {
		if c := &all[i]; c.value > 0 && !l.inTile(c.Node) {
			choices = append(choices, Choice{c.Value, c.features, c})
		}
	}
	choices = append(choices, Choice{Features: l.describeNone()})
	// Searching the source costs as much as all the rest, so it only decides close cases.
	chances := Chances(choices, priors())
	if _, chance := Best(choices, chances); chance < 0.95 && chances[len(chances)-1] < 0.95 {
		prices := l.SourcePrices()
		for i, choice := range choices[:len(choices)-1] {
			if slices.Contains(prices, choice.amount.value) {
				choices[i].Features = append(choice.Features, Feature{inSource, 1})
			}
		}
	}
	return choices
}

// Chances returns each choice's probability under some weights.
func Chances(choices []Choice, weights []float64) []float64 {
	chances, sum := make([]float64, len(choices)), 0.0
	for i, choice := range choices {
		score := 0.0
		for _, f := range choice.Features {
			score += weights[f.ID] * f.Value
		}
		chances[i] = math.Exp(score)
		sum += chances[i]
	}
	for i := range chances {
		chances[i] /= sum
	}
	return chances
}

// Best returns the likeliest place of the likeliest amount, and that amount's
// chance in all its places. It is -1 if the page more likely has no such price.
func Best(choices []Choice, chances []float64) (best int, chance float64) {
	byValue := make(map[string]float64, len(choices))
	for i, choice := range choices {
		byValue[choice.Value] += chances[i]
	}
	// A person sees each first reading, so a price that is missed costs more than one too many.
	byValue[""] /= 2
	best = len(choices) - 1
	for i, choice := range choices {
		if lead := byValue[choice.Value] - byValue[choices[best].Value]; lead > 0 || lead == 0 && chances[i] > chances[best] {
			best = i
		}
	}
	if choices[best].Value == "" {
		return -1, 0
	}
	return best, byValue[choices[best].Value]
}
