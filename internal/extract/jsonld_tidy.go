package extract

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/piprate/json-gold/ld"

	"github.com/galateo-crawler/galateo/internal/extract/skim"
	"github.com/galateo-crawler/galateo/internal/extract/vocab"
)

const (
	maxContextTerms = 500
	maxContextIRI   = 256
)

var errContext = errors.New("its contexts are too large or too many")

// tidy cleans decoded JSON in place, and mends what is harmless to a reader but
// would make json-gold reject the whole document.
func (r *reading) tidy(value any, active *ld.Context) (_ any, err error) {
	switch v := value.(type) {
	case string:
		return withoutNUL(skim.Unescape(v)), nil
	case json.Number:
		return storableNumber(v), nil
	case []any:
		for i := 0; i < len(v) && err == nil; i++ {
			v[i], err = r.tidy(v[i], active)
		}
	case map[string]any:
		err = r.tidyObject(v, active)
	}
	return value, err
}

func (r *reading) tidyObject(object map[string]any, active *ld.Context) (err error) {
	tidyKeys(object)
	declared := object["@context"]
	delete(object, "@context")
	own, err := r.context(declared, active)
	if err != nil {
		return err
	}
	for key, value := range object {
		if object[key], err = r.tidy(value, own); err != nil {
			return err
		}
	}
	tidyKeyword(object, "@id", "id")
	tidyKeyword(object, "@type", "type")
	if own != active {
		object["@context"] = own
	}
	return nil
}

// tidyKeys removes NUL and outer spaces from keys. A clean key wins a clash.
func tidyKeys(object map[string]any) {
	clean := func(key string) string { return strings.TrimSpace(withoutNUL(key)) }
	var unclean []string
	for key := range object {
		if clean(key) != key {
			unclean = append(unclean, key)
		}
	}
	slices.Sort(unclean)
	for _, key := range unclean {
		if _, taken := object[clean(key)]; !taken {
			object[clean(key)] = object[key]
		}
		delete(object, key)
	}
}

// tidyKeyword leaves an object with one spelling of @id or @type, holding text.
// Beside the keyword, its alias is an ordinary property.
func tidyKeyword(object map[string]any, keyword, alias string) {
	value, ok := object[keyword]
	if !ok {
		if value, ok = object[alias]; !ok {
			return
		}
	} else if other, ok := object[alias]; ok {
		object[vocab.Namespace+alias] = other
	}
	delete(object, alias)
	delete(object, keyword)
	for _, member := range Values(value) {
		if text := strings.TrimSpace(scalarText(member)); text != "" {
			appendValue(object, keyword, text)
			if keyword == "@id" {
				return
			}
		}
	}
}

// scalarText returns a string or a number's digits, and "" for anything else.
func scalarText(value any) string {
	if number, ok := value.(json.Number); ok {
		return string(number)
	}
	text, _ := value.(string)
	return text
}

func withoutNUL(s string) string { return strings.ReplaceAll(s, "\x00", "") }

// storableNumber makes text of a number such as 1e999999, which PostgreSQL
// refuses and a decimal library would write out in full.
func storableNumber(number json.Number) any {
	const longest, longestExponent = 100, len("e+99")
	exponent := strings.IndexAny(string(number), "eE")
	if len(number) > longest || exponent >= 0 && len(number)-exponent > longestExponent {
		return string(number)
	}
	return number
}

// context applies an object's @context. Every document starts from schema.org's,
// so one named by URL adds nothing: it is schema.org's, or cannot be fetched.
func (r *reading) context(declared any, active *ld.Context) (*ld.Context, error) {
	for _, entry := range Values(declared) {
		terms, _ := entry.(map[string]any)
		if base, ok := terms["@base"].(string); ok {
			r.contextTerms -= len(r.base.text) / 16 // resolving takes a pass over the old base
			r.base = r.base.rebased(withoutNUL(base))
		}
		if len(terms) > maxContextTerms || r.contextTerms < 0 || !tidyTerms(terms) {
			return nil, errContext
		}
		if len(terms) == 0 || len(terms) == 1 && terms["@vocab"] == vocab.Namespace && active == vocab.Context() {
			continue
		}
		r.contextTerms -= len(active.TermDefinitions) + len(terms)
		parsed, err := active.Parse(terms)
		if err != nil {
			continue // read on as plain schema.org
		}
		if hasLongIRI(parsed) {
			r.contextTerms = -1 // building them was costly
			return nil, errContext
		}
		active = parsed
	}
	return active, nil
}

// tidyTerms removes from a context what changes nothing in a record, and what
// would be fetched or parsed again at each use. It reports whether all that is
// left is short enough.
func tidyTerms(terms map[string]any) (short bool) {
	for _, key := range [...]string{"@base", "@context", "@direction", "@import", "@language", "@propagate", "@protected", "@version"} {
		delete(terms, key)
	}
	for key, value := range terms {
		switch definition := value.(type) {
		case string:
			name, isSchema := vocab.Term(definition)
			if len(definition) > maxContextIRI {
				return false
			} else if isSchema && name == "" && definition != "schema:" {
				terms[key] = vocab.Namespace
			} else {
				terms[key] = withoutNUL(definition)
			}
		case map[string]any:
			if !tidyTerms(definition) {
				return false
			}
		}
	}
	return true
}

// hasLongIRI finds what prefixes that build on each other can produce.
func hasLongIRI(context *ld.Context) bool {
	for _, definition := range context.TermDefinitions {
		if definition != nil && len(definition.ID) > maxContextIRI {
			return true
		}
	}
	return context.Values.Vocab != nil && len(*context.Values.Vocab) > maxContextIRI
}
