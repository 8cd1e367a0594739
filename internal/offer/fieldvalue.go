package offer

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// parseField reads what a person typed for a field as that field is published.
func parseField(field Field, typed string) (string, error) {
	parse, err := parserOf(field)
	if typed = strings.TrimSpace(typed); err != nil || typed == "" {
		return "", err
	}
	if len(typed) > maxText {
		return "", fmt.Errorf("is longer than %d bytes", maxText)
	}
	value, err := parse(typed)
	if err != nil {
		return "", fmt.Errorf("%.80q %w", typed, err)
	}
	return value, nil
}

func parserOf(field Field) (func(string) (string, error), error) {
	kind, name, _ := strings.Cut(string(field), ".")
	if tidied, err := parseText(name); (kind+"." == feePrefix || kind+"." == termPrefix) && (name == "" || name != tidied || err != nil) {
		return nil, fmt.Errorf(`needs a name on one line, as in "%s.example"`, kind)
	}
	switch plain := plainFieldNamed(field); {
	case kind+"." == feePrefix || strings.HasPrefix(string(field), termPrefix+laterPricePrefix):
		return parseAmount, nil
	case kind+"." == termPrefix:
		return parseText, nil
	case plain.parse != nil:
		return plain.parse, nil
	}
	var names []string
	for _, f := range plainFields {
		names = append(names, string(f.name))
	}
	return nil, fmt.Errorf("is no field of an offer; those are %s, fees.NAME and terms.NAME", strings.Join(names, ", "))
}

func plainFieldNamed(field Field) plainField {
	if at := slices.IndexFunc(plainFields, func(f plainField) bool { return f.name == field }); at >= 0 {
		return plainFields[at]
	}
	return plainField{}
}

// The errors of these functions complete a sentence that starts with the text.

var plainAmount = regexp.MustCompile(`^[0-9]{1,20}(\.[0-9]{1,10})?$`)

func parseAmount(text string) (string, error) {
	if !plainAmount.MatchString(text) {
		return "", errors.New("is not an amount; write it with digits and a decimal point only, like 1015.00")
	}
	integer, fraction, _ := strings.Cut(text, ".")
	return canonical(integer, fraction), nil
}

func parseText(text string) (string, error) {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }) {
		return "", errors.New("has control characters, or is not UTF-8")
	}
	return tidy(text), nil
}

func parseCurrency(text string) (string, error) {
	if code := ParseCurrency(text); code != "" {
		return code, nil
	}
	return "", errors.New("is not a currency code such as CHF")
}

func parsePeriod(text string) (string, error) {
	if period, ok := ParsePeriod(text); ok {
		return period, nil
	}
	return "", errors.New("is not a period; write month, year, P3M or once")
}

// parseDuration reads a bare number as that many months.
func parseDuration(text string) (string, error) {
	if months := duration(text, "M"); months != "" {
		return months, nil
	}
	if d := ParseDuration(text); d != "" {
		return d, nil
	}
	return "", errors.New("is not a duration; write 12 months, P12M or none")
}

func parseFlag(text string) (string, error) {
	if flag := flags[strings.ToLower(text)]; flag != "" {
		return flag, nil
	}
	return "", errors.New("is neither yes nor no")
}

func parseAvailability(text string) (string, error) {
	if name := availabilities[squash(lastSegment(text))]; name != "" {
		return name, nil
	}
	return "", fmt.Errorf("is none of %s", strings.Join(slices.Compact(slices.Sorted(maps.Values(availabilities))), ", "))
}
