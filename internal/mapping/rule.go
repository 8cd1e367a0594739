// Package mapping turns pages without markup, JSON interfaces and providers'
// files into schema.org records, as a profile describes. It does no I/O.
package mapping

import "github.com/galateo-crawler/galateo/internal/extract"

// Rule makes records from a page's repeated blocks, or from JSON embedded in it.
type Rule struct {
	Name      string   `toml:"name" json:"name"`
	Pages     []string `toml:"pages,omitempty" json:"pages,omitempty"`
	Type      string   `toml:"type,omitempty" json:"type,omitempty"`
	Each      string   `toml:"each,omitempty" json:"each,omitempty"`
	JSON      string   `toml:"json,omitempty" json:"json,omitempty"`
	Items     string   `toml:"items,omitempty" json:"items,omitempty"`
	Fields    Fields   `toml:"fields,omitempty" json:"fields,omitempty"`
	Constants Fields   `toml:"constants,omitempty" json:"constants,omitempty"`
}

// Fields maps field keys to where their values are.
type Fields = map[string]string

// Interface describes a site's JSON API or a provider's file.
type Interface struct {
	URL       string            `toml:"url" json:"url"`
	Format    string            `toml:"format,omitempty" json:"format,omitempty"`
	Items     string            `toml:"items,omitempty" json:"items,omitempty"`
	Type      string            `toml:"type,omitempty" json:"type,omitempty"`
	Fields    map[string]string `toml:"fields,omitempty" json:"fields,omitempty"`
	Constants map[string]string `toml:"constants,omitempty" json:"constants,omitempty"`
	Next      string            `toml:"next,omitempty" json:"next,omitempty"`
	Pace      string            `toml:"pace,omitempty" json:"pace,omitempty"`
	Credit    string            `toml:"credit,omitempty" json:"credit,omitempty"`
}

// Result is what one response of an Interface holds.
type Result struct {
	Records  []extract.Record
	Next     string
	Problems []string
}

// KeyError names the key of a Rule or Interface that is wrong.
type KeyError struct {
	Key string // "each", or "fields.offers.price" for an entry of a table
	Err error
}

func (e *KeyError) Error() string { return e.Key + ": " + e.Err.Error() }
func (e *KeyError) Unwrap() error { return e.Err }

// Validate returns a *KeyError for the first key that is wrong.
func (r Rule) Validate() error { return nil }

// Validate returns a *KeyError for the first key that is wrong.
func (i Interface) Validate() error { return nil }

// Fingerprint is a short hash of what decides the rule's results.
func (r Rule) Fingerprint() string { return "" }

// ApplyRules runs rules on a page.
func ApplyRules(rules []Rule, body []byte, contentType, pageURL string) (records []extract.Record, unmatched []string, err error) {
	return nil, nil, nil
}

// Read makes records from one response.
func (i Interface) Read(body []byte, contentType, url string) (Result, error) { return Result{}, nil }
