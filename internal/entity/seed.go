package entity

import (
	"strings"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// SeedKey names a seed on its host, whatever its scheme and closing slash.
func SeedKey(u weburl.URL) string { return digest.Of(strings.TrimSuffix(u.PathQuery(), "/")) }

// SeedKeysAbove returns the keys of the folders that a page lies in, the nearest first.
func SeedKeysAbove(u weburl.URL) (keys []string) {
	for path := u.Path(); path != ""; {
		path = path[:strings.LastIndexByte(path, '/')]
		keys = append(keys, digest.Of(path))
	}
	return keys
}

// OperatorKey returns the operator's own ID among a seed's columns.
func OperatorKey(seed map[string]string) string {
	for _, heading := range sortedKeys(seed) {
		if lower := strings.ToLower(heading); lower == "id" || lower == "key" {
			return seed[heading]
		}
	}
	for _, heading := range sortedKeys(seed) {
		if lower := strings.ToLower(heading); strings.HasSuffix(lower, "id") && strings.ContainsAny(lower[max(len(lower)-3, 0):], "_- ") {
			return seed[heading]
		}
	}
	return ""
}
