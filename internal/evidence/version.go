// Package evidence holds what proves that a site gave a price: the versions of an
// offer, the pages that are kept, and their export. It uses no store and no clock.
package evidence

import (
	"slices"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/facts"
)

const maxExcerpt = 500

// Version is what a site said of an offer from one response on. One that was
// stored before proofs were has no Status and no SHA256.
type Version struct {
	URL string `json:"url"`
	facts.Proof
	// Excerpt is the passage that the price was read from.
	Excerpt  string `json:"excerpt"`
	Price    string `json:"price,omitempty"`
	Currency string `json:"currency,omitempty"`
	// PageKept says that the whole page is there too.
	PageKept bool `json:"page_kept,omitempty"`
}

// VersionOf returns the version that a step of an offer's history records. A
// person's decision records none.
func VersionOf(step facts.Step, proof facts.Proof) (v Version, ok bool) {
	if proof.SHA256 == "" {
		if step.By != "" && step.By != facts.Automatic {
			return v, false
		}
		proof.FetchedAt = step.At
	}
	v = Version{Proof: proof, Price: step.Price, Currency: step.Currency}
	var passages []string
	for _, source := range step.Sources {
		if v.URL == "" {
			v.URL = source.URL
		}
		if source.Text != "" && !slices.Contains(passages, source.Text) {
			passages = append(passages, source.Text)
		}
	}
	v.Excerpt = excerpt.Of(strings.Join(passages, " | "), maxExcerpt)
	return v, true
}

// At returns those of the versions, oldest first, that were the latest at a time.
// They are several where one page's sources disagreed.
func At(versions []Version, t time.Time) (latest []Version) {
	for _, v := range versions {
		if v.FetchedAt.After(t) {
			continue
		}
		if len(latest) > 0 && !latest[0].FetchedAt.Equal(v.FetchedAt) {
			latest = nil
		}
		latest = append(latest, v)
	}
	return latest
}
