// Package api serves what may be published as paged JSON. It changes nothing.
package api

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/web"
)

// TokenVariable holds the API's bearer token.
const TokenVariable = "GALATEO_API_TOKEN"

// problem is the body of an error, after RFC 9457.
type problem struct {
	Status int    `json:"status"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
}

// Handler serves the listings to those who have the token, and their description to all.
func Handler(s *store.Store, token string, logger *slog.Logger) (http.Handler, error) {
	if token = strings.TrimSpace(token); len(token) < web.ShortestToken {
		return nil, fmt.Errorf("set %s to at least %d characters", TokenVariable, web.ShortestToken)
	}
	description, err := describe()
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/openapi.json", func(w http.ResponseWriter, r *http.Request) { send(w, r, description) })
	for _, l := range listings {
		mux.HandleFunc("GET "+l.path, func(w http.ResponseWriter, r *http.Request) {
			if !bears(r, token) {
				w.Header().Set("WWW-Authenticate", "Bearer")
				refuse(w, http.StatusUnauthorized, "send the header Authorization: Bearer TOKEN")
				return
			}
			l.serve(w, r, s, logger)
		})
	}
	return mux, nil
}

func bears(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	a, b := sha256.Sum256([]byte(strings.TrimSpace(given))), sha256.Sum256([]byte(token))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(a[:], b[:]) == 1
}

// page is a listing's answer. Next is the path and query of the following one.
type page struct {
	Items []any   `json:"items"`
	Next  *string `json:"next"`
}

func (l listing) serve(w http.ResponseWriter, r *http.Request, s *store.Store, logger *slog.Logger) {
	q, values, err := l.parse(r.URL.RawQuery)
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	answer := page{Items: []any{}}
	err = l.list(r.Context(), s, q, func(item any) { answer.Items = append(answer.Items, item) })
	if behind, ok := errors.AsType[*store.BehindError](err); ok {
		refuse(w, http.StatusGone, behind.Error())
		return
	} else if err != nil {
		if r.Context().Err() == nil {
			logger.Error("the API cannot read the store", "path", l.path, "error", err)
		}
		refuse(w, http.StatusServiceUnavailable, "the store did not answer; the worker's log has the cause")
		return
	}
	if q.Window.More {
		values.Set("after", encodePlace(q.Window.Place))
		answer.Next = new(l.path + "?" + values.Encode())
	}
	send(w, r, answer)
}

// send answers with a value's JSON, or with 304 if the client has that already.
func send(w http.ResponseWriter, r *http.Request, value any) {
	var body bytes.Buffer
	if err := json.NewEncoder(&body).Encode(value); err != nil {
		refuse(w, http.StatusInternalServerError, err.Error())
		return
	}
	sum, h := sha256.Sum256(body.Bytes()), w.Header()
	h.Set("ETag", fmt.Sprintf(`"%x"`, sum[:16]))
	h.Set("Content-Type", "application/json")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "private, no-cache") // what is withdrawn must not linger in a cache
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body.Bytes()))
}

func refuse(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(problem{status, http.StatusText(status), detail}) // the client has left
}
