// Package secret fills {env:NAME} in a profile's texts from the environment at
// the last moment, and takes the values out of whatever comes back.
package secret

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

// minLength keeps Hide from replacing text that only happens to equal a value.
const minLength = 6

var (
	// placeholder also matches as a normalised URL spells it.
	placeholder = regexp.MustCompile(`(?:\{|%7[Bb])env(?::|%3[Aa])([A-Za-z_][A-Za-z0-9_]*)(?:\}|%7[Dd])`)
	printable   = regexp.MustCompile(`^[ -~]*$`)
)

// Names returns the variables that texts name, each once.
func Names(texts ...string) (names []string) {
	for _, text := range texts {
		for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
			names = append(names, match[1])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Check refuses a text with a placeholder that is malformed, or that names one
// of the program's own settings.
func Check(text string) error {
	if strings.Contains(strings.ToLower(placeholder.ReplaceAllString(text, "")), "{env:") {
		return errors.New("write a variable as {env:NAME}, with letters, digits and _ in its name")
	}
	for _, name := range Names(text) {
		if strings.HasPrefix(name, "GALATEO_") || strings.HasPrefix(name, "TEMPORAL_") {
			return fmt.Errorf("%s is one of this program's own settings, and is never sent to anyone", name)
		}
	}
	return nil
}

// Values holds the variables that some texts name. It prints as nothing.
type Values struct {
	byName map[string]string
	hider  *strings.Replacer
}

func (Values) String() string { return "" }

// Load reads the variables that texts name. Its error names the variable, never the value.
func Load(texts ...string) (Values, error) {
	v := Values{byName: map[string]string{}}
	var spellings [][2]string
	for _, name := range Names(texts...) {
		value := strings.TrimSpace(os.Getenv(name))
		switch {
		case value == "":
			return Values{}, fmt.Errorf("the environment variable %s is not set", name)
		case len(value) < minLength || !printable.MatchString(value):
			return Values{}, fmt.Errorf("the environment variable %s must hold at least %d characters, all printable ASCII", name, minLength)
		}
		v.byName[name] = value
		quoted, _ := json.Marshal(value) // a string always encodes
		inJSON := string(quoted[1 : len(quoted)-1])
		for _, spelling := range []string{value, inURL(value), url.QueryEscape(value), url.PathEscape(value), lowerEscapes(inURL(value)), inJSON, strings.ReplaceAll(inJSON, "/", `\/`)} {
			spellings = append(spellings, [2]string{spelling, "{env:" + name + "}"})
		}
	}
	// The longest first, since one value may begin with another.
	slices.SortStableFunc(spellings, func(a, b [2]string) int { return cmp.Compare(len(b[0]), len(a[0])) })
	var pairs []string
	for _, pair := range spellings {
		pairs = append(pairs, pair[:]...)
	}
	if pairs != nil {
		v.hider = strings.NewReplacer(pairs...)
	}
	return v, nil
}

func inURL(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }

var percentEscape = regexp.MustCompile(`%[0-9A-F]{2}`)

func lowerEscapes(text string) string {
	return percentEscape.ReplaceAllStringFunc(text, strings.ToLower)
}

// Empty reports whether there are no values.
func (v Values) Empty() bool { return v.hider == nil }

// Fill puts the values into a text. Placeholders of other variables stay.
func (v Values) Fill(text string) string {
	return v.fill(text, func(value string) string { return value })
}

// FillURL is Fill for a URL's path and query.
func (v Values) FillURL(text string) string { return v.fill(text, inURL) }

func (v Values) fill(text string, escape func(string) string) string {
	return placeholder.ReplaceAllStringFunc(text, func(written string) string {
		if value, ok := v.byName[Names(written)[0]]; ok {
			return escape(value)
		}
		return written
	})
}

// Hide puts placeholders where a text has the values, plain or escaped for a URL or JSON.
func (v Values) Hide(text string) string {
	if v.Empty() {
		return text
	}
	return v.hider.Replace(text)
}
