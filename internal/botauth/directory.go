package botauth

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// DirectoryPath is where verifiers look for the public keys.
const DirectoryPath = "/.well-known/http-message-signatures-directory"

const (
	directoryType = "application/http-message-signatures-directory+json"
	// directoryLifetime far outlasts the caching, so that a verifier's copy
	// stays good while the directory cannot be reached.
	directoryLifetime = 7 * 24 * time.Hour
	directoryCaching  = "public, max-age=3600"
)

// Document is a response's body with the headers that belong to it.
type Document struct {
	Header http.Header
	Body   []byte
}

// Directory returns the public keys that are not retired, with a signature by
// each. The signatures name the agent URL's host and never the host that a
// client asks for: that would let anyone present these keys as their own.
func (s *Signer) Directory(now time.Time) (Document, error) {
	var listed []*key
	var set jwkSet
	for i, k := range s.keys.keys {
		if k.State != Retired {
			listed = append(listed, &s.keys.keys[i])
			set.Keys = append(set.Keys, k.publicJWK())
		}
	}
	body, err := json.Marshal(set)
	if err != nil {
		return Document{}, fmt.Errorf("key directory: %w", err)
	}
	sum := sha256.Sum256(body)
	digest := "sha-256=:" + base64.StdEncoding.EncodeToString(sum[:]) + ":"
	header := http.Header{"Content-Type": {directoryType}, "Content-Digest": {digest}, "Cache-Control": {directoryCaching}}

	covered := []component{cover("@authority", s.origin.Host).with("req", true), cover("content-digest", digest)}
	signatures := make([]signature, len(listed))
	for i, k := range listed {
		params := signatureParams(k, "http-message-signatures-directory", now, directoryLifetime)
		signatures[i] = signature{"binding" + strconv.Itoa(i), k, covered, params}
	}
	if err := setSignatures(header, signatures...); err != nil {
		return Document{}, fmt.Errorf("key directory: %w", err)
	}
	return Document{header, body}, nil
}
