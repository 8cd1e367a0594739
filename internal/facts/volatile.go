package facts

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// forFeed returns a record's data without its volatile properties.
func (s Settings) forFeed(data string) string {
	if len(s.Volatile) == 0 || data == "" {
		return data
	}
	var members []string
	for property, value := range gjson.Parse(data).ForEach {
		if !slices.Contains(s.Volatile, property.Str) {
			members = append(members, property.Raw+":"+value.Raw)
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}
