// Package mapping turns pages without markup, JSON interfaces and providers'
// files into schema.org records, as a profile describes. It does no I/O and
// runs no scripts.
package mapping

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"

	"github.com/PuerkitoBio/goquery"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// Rule makes records from a page's repeated blocks, or from JSON embedded in it.
type Rule struct {
	Name string `toml:"name" json:"name"`
	// Pages holds URL patterns, which the caller evaluates.
	Pages []string `toml:"pages,omitempty" json:"pages,omitempty"`
	// Type is the records' schema.org type, Product by default.
	Type string `toml:"type,omitempty" json:"type,omitempty"`
	// Each is the CSS selector of the repeated block. Without it the page is one block.
	Each string `toml:"each,omitempty" json:"each,omitempty"`
	// JSON is the CSS selector of an element or attribute that holds JSON.
	JSON string `toml:"json,omitempty" json:"json,omitempty"`
	// Items is the gjson path of the list in that JSON.
	Items string `toml:"items,omitempty" json:"items,omitempty"`
	// Fields leads from field keys to CSS selectors, or with JSON to gjson paths.
	Fields map[string]string `toml:"fields,omitempty" json:"fields,omitempty"`
	// Match leads from field keys to regular expressions, which take a part of the text.
	Match map[string]string `toml:"match,omitempty" json:"match,omitempty"`
	// Constants leads from field keys to values, used where Fields finds none.
	Constants map[string]string `toml:"constants,omitempty" json:"constants,omitempty"`
	// DecimalMark is "." or ",", and settles what 1.015 means.
	DecimalMark string `toml:"decimal_mark,omitempty" json:"decimal_mark,omitempty"`
	// Cents says that amounts are given in hundredths.
	Cents bool `toml:"cents,omitempty" json:"cents,omitempty"`
}

// Validate returns a *KeyError for the first key that is wrong.
func (r Rule) Validate() error {
	_, err := r.compile()
	return err
}

// Fingerprint is a short hash of the whole rule. Pages count too, since the same
// selectors may mean something else on other pages.
func (r Rule) Fingerprint() string {
	encoded, _ := json.Marshal(r) // strings and their containers always encode
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:12])
}

type compiledRule struct {
	Rule
	shape     *shape
	selectors selectors
}

func (r Rule) compile() (*compiledRule, error) {
	switch {
	case r.Name == "":
		return nil, keyErrorf("name", "a rule needs a name")
	case len(r.Fields) == 0:
		return nil, keyErrorf("fields", "a rule needs at least one field")
	case r.Each != "" && r.JSON != "":
		return nil, keyErrorf("json", "a rule reads either blocks (each) or embedded JSON (json), not both")
	case r.Items != "" && r.JSON == "":
		return nil, keyErrorf("items", "is a path into embedded JSON, and needs json")
	}
	shape, err := newShape(r.Type, r.Fields, r.Constants, r.Match, r.DecimalMark, r.Cents)
	if err != nil {
		return nil, err
	}
	compiled := &compiledRule{Rule: r, shape: shape, selectors: selectors{}}
	written := map[string]string{"each": r.Each, "json": r.JSON}
	for key, source := range r.Fields {
		if r.JSON == "" {
			written["fields."+key] = source
		}
	}
	for _, key := range sortedKeys(written) {
		if err := compiled.selectors.add(written[key]); err != nil {
			return nil, &KeyError{Key: key, Err: err}
		}
	}
	if compiled.selectors[r.Each].attribute != "" {
		return nil, keyErrorf("each", "selects blocks, so it takes no @attribute")
	}
	return compiled, nil
}

// ApplyRules runs rules on a page. unmatched names those that found nothing, or
// whose blocks all lack the name or the price that is mapped. They yield no
// records, and what they found before should be kept.
func ApplyRules(rules []Rule, body []byte, contentType, pageURL string) (records []extract.Record, unmatched []string, err error) {
	if len(rules) == 0 {
		return nil, nil, nil
	}
	document, err := extract.Document(body, contentType)
	if err != nil {
		return nil, nil, err
	}
	base, err := url.Parse(pageURL)
	if err != nil {
		return nil, nil, fmt.Errorf("page URL: %w", err)
	}
	if declared, err := base.Parse(document.Find("base[href]").AttrOr("href", "")); err == nil {
		base = declared
	}
	for _, rule := range rules {
		compiled, err := rule.compile()
		if err != nil {
			return nil, nil, fmt.Errorf("rule %q: %w", rule.Name, err)
		}
		items, syntax := compiled.items(document)
		if len(items) > maxItems {
			return nil, nil, fmt.Errorf("rule %q: %w", rule.Name, errTooManyItems)
		}
		made := compiled.shape.records(items, base, syntax)
		if len(made.records) == 0 || made.lost() != "" {
			unmatched = append(unmatched, rule.Name)
			continue
		}
		for _, record := range made.records {
			record.Rule = rule.Name
			records = append(records, record)
		}
	}
	return records, unmatched, nil
}

func (r *compiledRule) items(document *goquery.Document) ([]item, extract.Syntax) {
	page := block{element: document.Selection, selectors: r.selectors}
	if r.JSON == "" {
		return page.each(r.Each), extract.Selector
	}
	var items []item
	holder := r.selectors[r.JSON]
	for _, element := range holder.find(document.Selection).EachIter() {
		// A selector may match several scripts, of which only some hold the list.
		for root := range embeddedJSON(element.AttrOr(holder.attribute, element.Text())) {
			items = append(items, root.each(r.Items)...)
		}
	}
	return items, extract.JSON
}
