package reservation

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/robots"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// reserves also takes true and yes, which the protocol lacks but whose intent is plain.
func reserves(value string) bool {
	return value == "1" || strings.EqualFold(value, "true") || strings.EqualFold(value, "yes")
}

// decisiveReservation returns the tdm-reservation value that counts among
// several: one that reserves, else one to warn of, else "0", else "".
func decisiveReservation(values []string) (decisive string) {
	for _, list := range values {
		for value := range strings.FieldsFuncSeq(list, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`,;"'`, r) }) {
			if reserves(value) {
				return strings.ToLower(value)
			}
			if decisive == "" || decisive == "0" {
				decisive = value
			}
		}
	}
	if len(decisive) > 20 || strings.ContainsFunc(decisive, func(r rune) bool { return r > '~' }) {
		return "unreadable"
	}
	return strings.Clone(decisive)
}

func judgeTDM(carrier string, values []string) (v Verdict) {
	value := decisiveReservation(values)
	if reserves(value) {
		v = reserved(TDM, carrier+value)
	}
	if value != "" && value != "0" && value != "1" {
		v.Warning = carrier + value + " is neither 0 nor 1"
	}
	return v
}

// File is an origin's /.well-known/tdmrep.json. It is safe for concurrent use.
type File struct {
	locations robots.Patterns
	verdicts  []Verdict // one for each location
}

// ParseFile reads a tdmrep.json. What is not such a file reserves nothing, and
// a rule that lacks a location or a readable value is skipped.
func ParseFile(body []byte) *File {
	file := new(File)
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	if !json.Valid(body) {
		return file
	}
	// Array also reads a single object as a list of one.
	for _, rule := range gjson.ParseBytes(body).Array() {
		location := strings.TrimSpace(rule.Get("location").Str)
		value := decisiveReservation([]string{rule.Get("tdm-reservation").String()})
		if location == "" || value != "0" && !reserves(value) {
			continue
		}
		v := judgeTDM("tdmrep.json location "+excerpt.Of(location, 200)+": ", []string{value})
		if v.Reserved {
			v.Policy = lastURL([]string{rule.Get("tdm-policy").Str})
		}
		file.locations.Add(location)
		file.verdicts = append(file.verdicts, v)
	}
	return file
}

// Judge says whether the file reserves u. The protocol lets the first matching
// rule decide. A most specific rule that reserves counts too, as its intent is plain.
func (f *File) Judge(u weburl.URL) (v Verdict) {
	if f == nil {
		return v
	}
	longest := -1
	for i := range f.locations.Matches(u.PathQuery()) {
		if longest < 0 && f.verdicts[i].Reserved {
			return f.verdicts[i]
		}
		if length := f.locations.Length(i); length > longest || length == longest && !v.Reserved {
			v, longest = f.verdicts[i], length
		}
	}
	return v
}
