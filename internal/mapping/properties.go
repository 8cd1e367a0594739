package mapping

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/galateo-crawler/galateo/internal/extract/vocab"
)

// CheckProperties returns a *KeyError for the first key of a valid mapping that
// names no schema.org property. It is apart from Validate, since a profile that
// is in force must go on working with the keys that it has.
func CheckProperties(fields, constants map[string]string) error {
	for i, table := range []map[string]string{fields, constants} {
		for _, key := range sortedKeys(table) {
			if name := unknownProperty(key); name != "" {
				return &KeyError{Key: [...]string{"fields.", "constants."}[i] + key, Err: fmt.Errorf("%q is no schema.org property%s", name, advice(name))}
			}
		}
	}
	return nil
}

// extension matches the keys that are no properties and pass all the same: JSON-LD's
// keywords, what parks need and schema.org lacks, and the operator's own, such as xQueue.
var extension = regexp.MustCompile(`^(@.*|timeZone|waitTime|x[A-Z].*)$`)

// unknownProperty returns the first part of a key that is neither a property, a
// short key nor a name that the operator is free to choose.
func unknownProperty(key string) string {
	parent := ""
	for segment := range strings.SplitSeq(key, ".") {
		name := strings.TrimSuffix(segment, "[]")
		if !vocab.IsProperty(name) && !spellings[name] && !extension.MatchString(name) && !isNamedValues(parent) {
			return name
		}
		parent = name
	}
	return ""
}

// advice names the nearest key, if a slip of the hand explains the difference.
func advice(name string) string {
	const longest = 64 // no property is longer, and the distance takes quadratic time
	nearest, least := "", min(len(name), longest)/3+1
	if len(name) <= longest {
		for _, known := range slices.Concat(sortedKeys(spellings), vocab.Properties()) {
			if distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(known)); distance < least {
				nearest, least = known, distance
			}
		}
	}
	if nearest == "" {
		return fmt.Sprintf("; for a value of your own, write %q", "x"+strings.ToUpper(name[:1])+name[1:])
	}
	return fmt.Sprintf("; did you mean %q?", nearest)
}
