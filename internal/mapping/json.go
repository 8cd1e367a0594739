package mapping

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"
)

// jsonItem is a JSON value, read by gjson paths.
type jsonItem struct{ gjson.Result }

// parseJSON refuses broken JSON, of which gjson would read the part before the fault.
func parseJSON(body []byte) (jsonItem, error) {
	if err := json.Unmarshal(body, new(json.RawMessage)); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line := 1 + bytes.Count(body[:min(int(syntax.Offset), len(body))], []byte("\n"))
			return jsonItem{}, fmt.Errorf("line %d: invalid JSON: %w", line, err)
		}
		return jsonItem{}, fmt.Errorf("invalid JSON: %w", err)
	}
	return jsonItem{gjson.ParseBytes(body)}, nil
}

// at returns the value at a path. "" and "." are the item itself.
func (j jsonItem) at(path string) gjson.Result {
	if path == "" || path == "." {
		return j.Result
	}
	return j.Get(path)
}

func (j jsonItem) each(path string) (items []item) {
	for _, element := range j.at(path).Array() {
		items = append(items, jsonItem{element})
	}
	return items
}

// values returns every plain value at a path, since a list there is meant as one.
func (j jsonItem) values(path string, _ bool) (values []any) {
	for _, element := range j.at(path).Array() {
		switch element.Type {
		case gjson.String:
			if text := clean(element.Str); text != "" {
				values = append(values, text)
			}
		case gjson.Number:
			if json.Valid([]byte(element.Raw)) { // gjson computes some numbers, and leaves those without Raw
				values = append(values, json.Number(element.Raw))
			}
		case gjson.True, gjson.False:
			values = append(values, element.Bool())
		}
	}
	return values
}
