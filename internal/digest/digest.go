// Package digest gives texts the short names that IDs, keys and fingerprints are made of.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Of returns a short, collision-resistant name for some texts.
func Of(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:10])
}
