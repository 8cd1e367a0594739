package mapping

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// variable matches {id}, {date+1} and {month+1m}.
var variable = regexp.MustCompile(`\{([A-Za-z_]\w*)(?:([+-]\d{1,4})([dm]?))?\}`)

var dateLayouts = map[string]string{"date": time.DateOnly, "year": "2006", "month": "01", "day": "02"}

// templates returns the texts that may hold variables, by their keys.
func (i Interface) templates() map[string]string {
	texts := map[string]string{"url": i.URL}
	for key, value := range i.Constants {
		texts["constants."+key] = value
	}
	for name, value := range i.Headers {
		texts["headers."+name] = value
	}
	return texts
}

func (i Interface) filled(fill func(text string, inURL bool) string) Interface {
	i.URL, i.Constants, i.Headers = fill(i.URL, true), maps.Clone(i.Constants), maps.Clone(i.Headers)
	for _, table := range []map[string]string{i.Constants, i.Headers} {
		for key, value := range table {
			table[key] = fill(value, false)
		}
	}
	return i
}

// For returns the interface of one row of for_each, and those of the row's
// values that its URL has. Dates stay open.
func (i Interface) For(row map[string]string) (filled Interface, inURL map[string]string) {
	i.ForEach, inURL = nil, map[string]string{}
	return i.filled(func(text string, isURL bool) string {
		return variable.ReplaceAllStringFunc(text, func(written string) string {
			name := written[1 : len(written)-1]
			value, known := row[name]
			if !known {
				return written
			} else if isURL {
				inURL[name] = value
				return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
			}
			return value
		})
	}), inURL
}

// On returns the interface with its dates filled in, for the day that now's own zone has.
func (i Interface) On(now time.Time) Interface {
	return i.filled(func(text string, _ bool) string {
		return variable.ReplaceAllStringFunc(text, func(written string) string {
			match := variable.FindStringSubmatch(written)
			layout, isDate := dateLayouts[match[1]]
			if !isDate {
				return written
			}
			offset, _ := strconv.Atoi(match[2])
			if match[3] == "m" { // the 31st plus a month is still in the next month
				last := time.Date(now.Year(), now.Month()+time.Month(offset)+1, 0, 0, 0, 0, 0, time.UTC)
				return last.AddDate(0, 0, min(now.Day()-last.Day(), 0)).Format(layout)
			}
			return now.AddDate(0, 0, offset).Format(layout)
		})
	})
}

// Dated reports whether what the interface sends or adds changes with the day.
func (i Interface) Dated() bool {
	return !maps.Equal(i.templates(), i.On(time.Time{}).templates())
}

// Secrets returns the texts that may name a variable of the environment.
func (i Interface) Secrets() []string { return append(slices.Collect(maps.Values(i.Headers)), i.URL) }

// CheckBraces returns a *KeyError for a variable in the URL that nothing fills. It is
// apart from Validate, since a profile in force may have braces that are meant as such.
func (i Interface) CheckBraces() error {
	if written := variable.FindString(i.On(time.Time{}).URL); written != "" && i.ForEach == nil && !strings.Contains(i.URL, "query={") {
		return keyErrorf("url", "%s needs for_each, or is it one of {date}, {year}, {month} and {day}? A literal brace is %%7B", written)
	}
	return nil
}

// checkVariables refuses what a row leaves open, other than dates.
func checkVariables(text string, row map[string]string, hasRows bool) error {
	for _, match := range variable.FindAllStringSubmatch(text, -1) {
		_, isDate := dateLayouts[match[1]]
		switch value := row[match[1]]; {
		case value == "." || value == "..":
			return fmt.Errorf("%s would be %q, which leads to another folder", match[0], value)
		case value != "" && match[2] == "":
		case !isDate && hasRows:
			return fmt.Errorf("%s has no value", match[0])
		case isDate && match[2] != "" && match[3] == "" && (match[1] == "month" || match[1] == "year"):
			return errors.New(match[0] + " needs a unit: d for days, or m for months")
		}
	}
	return nil
}
