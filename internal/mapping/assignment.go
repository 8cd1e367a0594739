package mapping

import (
	"encoding/json"
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// embeddedJSON yields text itself if it is JSON, and else each JSON object or
// list that it assigns as a script, as in `window.state = {…};`.
//
// Time is linear: JSON has no = outside its strings, so no attempt to read a
// value gets past the next assignment.
func embeddedJSON(text string) iter.Seq[jsonItem] {
	return func(yield func(jsonItem) bool) {
		if whole, err := parseJSON([]byte(text)); err == nil {
			yield(whole)
			return
		}
		for rest := text; ; {
			at := strings.IndexAny(rest, "=/'\"`")
			if at < 0 {
				return
			}
			isPlain := rest[at] == '=' && at > 0 && !strings.ContainsRune("!<>+-*%&|^?", rune(rest[at-1]))
			rest = rest[at:]
			if !isPlain {
				rest = skipToken(rest)
				continue
			}
			rest = strings.TrimSpace(rest[1:])
			if value, ok := leadingValue(rest); ok {
				if !yield(jsonItem{gjson.Parse(value)}) {
					return
				}
				rest = rest[len(value):]
			}
		}
	}
}

// leadingValue returns the object or list that script starts with, unless an
// expression goes on to make something else of it, as `[…].map(…)` does.
func leadingValue(script string) (string, bool) {
	if !strings.HasPrefix(script, "{") && !strings.HasPrefix(script, "[") {
		return "", false
	}
	var value json.RawMessage
	if json.NewDecoder(strings.NewReader(script)).Decode(&value) != nil {
		return "", false
	}
	after := strings.TrimSpace(script[len(value):])
	return script[:len(value)], after == "" || !strings.ContainsAny(after[:1], ".[(")
}

// skipToken drops the comment, string or single character that script starts with.
func skipToken(script string) string {
	switch quote := script[0]; {
	case strings.HasPrefix(script, "//"):
		_, rest, _ := strings.Cut(script, "\n")
		return rest
	case strings.HasPrefix(script, "/*"):
		_, rest, _ := strings.Cut(script[2:], "*/")
		return rest
	case quote == '"' || quote == '\'' || quote == '`':
		for i := 1; i < len(script); i++ {
			if script[i] == '\\' {
				i++
			} else if script[i] == quote || script[i] == '\n' && quote != '`' {
				return script[i+1:]
			}
		}
		return ""
	}
	return script[1:]
}
