package profile

import (
	"encoding"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/mapping"
)

// kinds checks a plain TOML value against the type that it will fill. The decoder
// alone names Go types in its errors, and takes `pace = 2` for two nanoseconds.
func (c *checker) kinds(key string, value any, typ reflect.Type) {
	if typ.Kind() == reflect.Pointer {
		typ = typ.Elem()
	}
	if target, ok := reflect.TypeAssert[encoding.TextUnmarshaler](reflect.New(typ)); ok {
		c.check(key, target.UnmarshalText(fmt.Append(nil, value)))
		return
	}
	switch typ.Kind() {
	case reflect.String:
		c.need(key, !is[map[string]any](value), `must be text, not a table; a key with a dot needs quotes, as in "geo.latitude"`)
		c.need(key, is[string](value), "must be text in quotes")
	case reflect.Int:
		c.need(key, is[int64](value), "must be a whole number, without quotes")
	case reflect.Bool:
		c.need(key, is[bool](value), "must be true or false, without quotes")
	case reflect.Slice:
		if typ.Elem() == reflect.TypeFor[mapping.Interface]() && is[map[string]any](value) {
			c.kinds(key, value, typ.Elem()) // [site.interface] is a list of one
			return
		}
		list, ok := value.([]any)
		ofTables := typ.Elem().Kind() == reflect.Struct && !is[encoding.TextUnmarshaler](reflect.New(typ.Elem()).Interface())
		c.need(key, ok || !ofTables, "must be a table in double brackets, as in [[site]], above the tables that belong to it")
		c.need(key, ok, `must be a list, such as ["a", "b"]`)
		for i, element := range list {
			if ofTables {
				c.kinds(fmt.Sprintf("%s[%d]", key, i+1), element, typ.Elem())
			} else {
				c.kinds(key, element, typ.Elem())
			}
		}
	case reflect.Map, reflect.Struct:
		table, ok := value.(map[string]any)
		c.need(key, ok, "must be a table")
		for _, name := range slices.Sorted(maps.Keys(table)) {
			if member, known := memberType(typ, name); known {
				c.kinds(strings.TrimPrefix(key+"."+name, "."), table[name], member)
			}
		}
	}
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

func memberType(table reflect.Type, name string) (reflect.Type, bool) {
	if table.Kind() == reflect.Map {
		return table.Elem(), true
	}
	for _, field := range reflect.VisibleFields(table) {
		if tag, _, _ := strings.Cut(field.Tag.Get("toml"), ","); tag != "" && tag != "-" && strings.EqualFold(tag, name) {
			return field.Type, true
		}
	}
	return nil, false
}
