package offer

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

var (
	errNotADate      = errors.New("is not a date; write it as 2027-12-31")
	errAmbiguousDate = errors.New("could have the day or the month first; write it as 2027-12-31")

	timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"}

	monthNames = table(map[string]string{
		"1": "jan january januar jänner janvier gennaio", "2": "feb february februar février febbraio",
		"3": "mar march mär märz mrz mars marzo", "4": "apr april avril aprile", "5": "may mai maggio",
		"6": "jun june juni juin giugno", "7": "jul july juli juillet luglio", "8": "aug august août agosto",
		"9": "sep sept september septembre settembre", "10": "oct october okt oktober octobre ottobre",
		"11": "nov november novembre", "12": "dec december dez dezember décembre dicembre",
	})
)

// ParseDate reads a date as "2027-12-31", or an ISO 8601 time as RFC 3339, in UTC
// if it names no zone. The error completes a sentence that starts with the text.
func ParseDate(text string) (string, error) {
	if _, err := time.Parse(time.DateOnly, text); err == nil {
		return text, nil
	}
	// Spreadsheets add midnight to what was typed as a day.
	for _, midnight := range []string{" 00:00:00", "T00:00:00", " 00:00", " 0:00"} {
		text = strings.TrimSuffix(text, midnight)
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return t.Format(time.RFC3339), nil
		}
	}
	if day, err := time.Parse("20060102", text); err == nil {
		return day.Format(time.DateOnly), nil
	}
	year, month, day, err := dateParts(text)
	if err != nil {
		return "", err
	}
	t, err := time.Parse("2006-1-2", year+"-"+month+"-"+day)
	if err != nil {
		return "", errNotADate
	}
	return t.Format(time.DateOnly), nil
}

// dateParts orders the three parts of a date as people write it.
func dateParts(text string) (year, month, day string, err error) {
	parts := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" .,/-", r) })
	if len(parts) != 3 {
		return "", "", "", errNotADate
	}
	first, second, year := parts[0], parts[1], parts[2]
	if len(first) == 4 && isDigit(rune(first[0])) {
		return first, second, parts[2], nil
	}
	dotted := strings.Contains(text, ".")
	if len(year) == 2 && (dotted || monthNames[second] != "") {
		year = "20" + year
	}
	a, _ := strconv.Atoi(first)
	b, _ := strconv.Atoi(second)
	switch {
	case monthNames[second] != "":
		return year, monthNames[second], first, nil
	case monthNames[first] != "":
		return year, monthNames[first], second, nil
	case a == 0 || b == 0:
		return "", "", "", errNotADate
	case dotted || a > 12 || a == b:
		return year, second, first, nil
	case b > 12:
		return year, first, second, nil
	}
	return "", "", "", errAmbiguousDate
}
