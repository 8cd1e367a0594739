package offer

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// maxText is the length in bytes at which a name or a term is shortened.
const maxText = 500

// object is a JSON object of a record.
type object = map[string]any

// node is an object, with what other objects of the same "@id" add to it.
type node struct{ own, shared object }

// get returns a property, which pages also spell in lower case.
func (n node) get(property string) any {
	if value, ok := n.own[property]; ok {
		return value
	}
	if value, ok := n.shared[property]; ok {
		return value
	}
	return n.own[lowerCase[property]]
}

func (n node) has(properties ...string) bool {
	return slices.ContainsFunc(properties, func(property string) bool { return n.get(property) != nil })
}

func (n node) isA(ancestors ...string) bool {
	for _, typ := range values(n.get("@type")) {
		name, _ := typ.(string)
		for _, ancestor := range ancestors {
			if extract.IsA(name, ancestor) {
				return true
			}
		}
	}
	return false
}

// graph holds what the records of one syntax say about each "@id".
type graph map[string]object

// add indexes the objects in value, and returns its rough size in bytes.
func (g graph) add(value any) (size int) {
	switch v := value.(type) {
	case string:
		return len(v) + valueCost
	case []any:
		for _, item := range v {
			size += g.add(item)
		}
	case object:
		if id, _ := v["@id"].(string); id != "" && len(v) > 1 {
			g.define(id, v)
		}
		for _, inner := range v {
			if !isNested(inner) {
				size += g.add(inner)
			}
		}
		for _, property := range nestedProperties(v) {
			size += g.add(v[property])
		}
	}
	return size + valueCost
}

// define notes an object's properties. The first value given for one stands.
func (g graph) define(id string, o object) {
	if g[id] == nil {
		g[id] = make(object, len(o))
	}
	for property, value := range o {
		if _, ok := g[id][property]; !ok {
			g[id][property] = value
		}
	}
}

// node resolves an object, or a reference that is written as a plain URL.
func (g graph) node(value any) node {
	switch v := first(value).(type) {
	case object:
		id, _ := v["@id"].(string)
		return node{own: v, shared: g[id]}
	case string:
		return node{own: g[v]}
	}
	return node{}
}

// nestedProperties returns, in order, the properties that may hold further objects.
func nestedProperties(o object) (properties []string) {
	for property, value := range o {
		if isNested(value) {
			properties = append(properties, property)
		}
	}
	slices.Sort(properties)
	return properties
}

func isNested(value any) bool {
	switch value.(type) {
	case object, []any:
		return true
	}
	return false
}

func (n node) id() string {
	id, _ := n.own["@id"].(string)
	return id
}

func first(value any) any {
	values, ok := value.([]any)
	if !ok {
		return value
	}
	if len(values) == 0 {
		return nil
	}
	return values[0]
}

// text returns a property's first value on one line, or "" if that is an object.
func text(value any) string {
	switch v := first(value).(type) {
	case string:
		return tidy(v)
	case json.Number:
		return tidy(v.String())
	case bool:
		return strconv.FormatBool(v)
	}
	return ""
}

// tidy folds white space and shortens long texts. A second call changes nothing.
func tidy(s string) string {
	// Microdata text can be mostly indentation, so the first cut is generous.
	s = strings.ToValidUTF8(s[:min(len(s), 16*maxText)], "")
	if strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r >= utf8.RuneSelf }) {
		s = strings.Join(strings.Fields(s), " ")
	}
	if len(s) > maxText {
		s = strings.ToValidUTF8(s[:maxText-len("…")], "") + "…"
	}
	return s
}
