// Command train fits the weights by which package product finds a page's price.
//
//	go run ./internal/product/train ../shared/data
//
// It first reports how well the model does on sites that it has not seen, and
// then writes the weights that all sites give. The same pages give the same weights.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"slices"

	"github.com/galateo-crawler/galateo/internal/product"
)

func main() {
	out := flag.String("o", "internal/product/weights.json", "where to write the weights")
	misses := flag.Bool("misses", false, "list the misses of the cross-validation")
	aside := flag.Bool("aside", false, "leave a third of the sites out of the weights, and score them")
	flag.Parse()
	all, err := readExamples(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	tuning, setAside := split(all, func(e example) bool { return e.hash[0]%3 == 0 })

	const folds = 8
	var crossed tally
	for fold := range byte(folds) {
		seen, unseen := split(tuning, func(e example) bool { return e.hash[1]%folds == fold })
		crossed.add(unseen, fit(seen), *misses)
	}
	fmt.Println("tuning sites, cross-validated:", crossed)
	weights := fit(all)
	if *aside {
		weights = fit(tuning)
		var t tally
		t.add(setAside, weights, false)
		fmt.Println("sites set aside:", t)
	}
	if err := write(*out, weights); err != nil {
		log.Fatal(err)
	}
}

func split(all []example, isOut func(example) bool) (in, out []example) {
	for _, e := range all {
		if isOut(e) {
			out = append(out, e)
		} else {
			in = append(in, e)
		}
	}
	return in, out
}

// fit maximises the chance of the right amounts by AdaGrad, with each weight
// drawn to its prior, since a hundred sites show few features often enough.
func fit(examples []example) []float64 {
	const rounds, rate, pull = 300, 0.3, 2.0
	weights, squares := make([]float64, len(product.Weights)), make([]float64, len(product.Weights))
	for id, w := range product.Weights {
		weights[id] = w.Prior
	}
	for range rounds {
		slope := make([]float64, len(weights))
		for _, e := range examples {
			e.addSlope(slope, weights)
		}
		for id, w := range product.Weights {
			slope[id] -= pull * (weights[id] - w.Prior)
			squares[id] += slope[id] * slope[id]
			weights[id] += rate * slope[id] / math.Sqrt(squares[id]+1e-9)
			if weights[id]*w.Prior < 0 { // a few odd sites must not turn a feature's meaning round
				weights[id] = 0
			}
		}
	}
	return weights
}

func (e example) addSlope(slope, weights []float64) {
	chances, right := product.Chances(e.choices, weights), 0.0
	for i, choice := range e.choices {
		if slices.Contains(e.right, choice.Value) {
			right += chances[i]
		}
	}
	for i, choice := range e.choices {
		share := -chances[i]
		if slices.Contains(e.right, choice.Value) {
			share += chances[i] / right
		}
		for _, f := range choice.Features {
			slope[f.ID] += e.weight * share * f.Value
		}
	}
}

func write(path string, weights []float64) error {
	byName := map[string]float64{}
	for id, w := range product.Weights {
		byName[w.Name] = math.Round(100*weights[id]) / 100
	}
	encoded, err := json.MarshalIndent(byName, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(encoded, '\n'), 0o600)
}

// tally counts the pages of each kind, those given a price, and those given the right one.
type tally [kinds]struct{ pages, given, right int }

func (t *tally) add(examples []example, weights []float64, listMisses bool) {
	for _, e := range examples {
		best, chance := product.Best(e.choices, product.Chances(e.choices, weights))
		count, got := &t[e.kind], ""
		if count.pages++; best >= 0 {
			count.given, got = count.given+1, e.choices[best].Value
		}
		if slices.Contains(e.right, got) && got != "" {
			count.right++
		} else if listMisses && e.kind != emptied && !slices.Contains(e.right, got) {
			fmt.Printf("%s: want %q, got %q (%.2f)\n", e.name, e.right, got, chance)
		}
	}
}

func (t tally) String() string {
	f1 := func(kind int) float64 { return 2 * float64(t[kind].right) / float64(t[kind].given+t[kind].pages) }
	return fmt.Sprintf(`
  F1 %.3f: %d right of %d given, on %d shop pages without markup
  F1 %.3f without classes and IDs too
  a price on %d of them once their own is taken out, and on %d of %d other pages`,
		f1(shop), t[shop].right, t[shop].given, t[shop].pages, f1(unnamed), t[emptied].given, t[other].given, t[other].pages)
}
