package webhook

import (
	"maps"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/entity"
	"github.com/galateo-crawler/galateo/internal/profile"
)

// Fingerprint differs where an entity's change is news. Another source for the same
// values is none, and neither is a change in a property that is Unwatched.
func Fingerprint(b entity.Built, unwatched []string) string {
	values := map[string]any{}
	for _, part := range b.Parts {
		maps.Copy(values, part.Data)
	}
	for _, property := range unwatched {
		delete(values, property)
	}
	return digest.Of(b.TypeList(), entity.Encode(values), entity.Encode(b.Hours))
}

// Unwatched returns the properties that any interface calls volatile, and those
// that hold offers, which have events of their own.
func Unwatched(p *profile.Profile) []string {
	properties := []string{"offers", "makesOffer"}
	for _, site := range p.Sites {
		for _, source := range site.Interfaces {
			properties = append(properties, source.Volatile...)
		}
	}
	return properties
}
