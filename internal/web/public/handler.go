// Package public serves what site owners may see of a bot: its page, its key
// directory and its address list.
package public

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"golang.org/x/text/language"

	"github.com/galateo-crawler/galateo/internal/botauth"
	"github.com/galateo-crawler/galateo/internal/profile"
)

const (
	pagePath      = "/bot"
	addressesPath = "/bot/addresses.json"
)

// errNotSetUp marks a document that the profile does not call for.
var errNotSetUp = errors.New("not set up")

// Handler serves /bot, /bot/addresses.json and the key directory, and nothing
// else. It calls load and reads keyFile at most once a second, whatever the
// traffic. Errors go to slog's default logger and never to the client.
func Handler(load func(context.Context) (profile.Profile, error), keyFile string) http.Handler {
	return &handler{cache{load: load, keyFile: keyFile}}
}

type handler struct{ cache cache }

var routes = map[string]func(*snapshot, *http.Request) (botauth.Document, error){
	pagePath:              (*snapshot).page,
	addressesPath:         (*snapshot).addresses,
	botauth.DirectoryPath: func(s *snapshot, _ *http.Request) (botauth.Document, error) { return s.directory, s.directoryErr },
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentSecurityPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-cache")

	if r.URL.Path == pagePath+"/" {
		http.Redirect(w, r, (&url.URL{Path: pagePath, RawQuery: r.URL.RawQuery}).String(), http.StatusMovedPermanently)
		return
	}
	route, ok := routes[r.URL.Path]
	if !ok {
		refuse(w, http.StatusNotFound)
		return
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		refuse(w, http.StatusMethodNotAllowed)
		return
	}
	current := h.cache.get(r.Context())
	if current == nil {
		refuse(w, http.StatusServiceUnavailable)
		return
	}
	switch document, err := route(current, r); {
	case errors.Is(err, errNotSetUp):
		refuse(w, http.StatusNotFound)
	case err != nil:
		refuse(w, http.StatusServiceUnavailable)
	default:
		maps.Copy(header, document.Header.Clone())
		header.Set("Content-Length", strconv.Itoa(len(document.Body)))
		if _, err := w.Write(document.Body); err != nil {
			slog.Debug("public pages: client went away", "error", err)
		}
	}
}

func refuse(w http.ResponseWriter, status int) { http.Error(w, http.StatusText(status), status) }

func (s *snapshot) page(r *http.Request) (botauth.Document, error) {
	lang := chooseLanguage(r)
	page, err := compose(s.profile, s.keys, lang, true)
	if err != nil {
		return botauth.Document{}, err
	}
	var body bytes.Buffer
	err = writeHTML(&body, page)
	header := http.Header{"Content-Type": {"text/html; charset=utf-8"}, "Content-Language": {lang}, "Vary": {"Accept-Language"}}
	return botauth.Document{Header: header, Body: body.Bytes()}, err
}

func (s *snapshot) addresses(*http.Request) (botauth.Document, error) {
	prefixes, err := s.profile.Network.PublishedPrefixes()
	if err != nil {
		return botauth.Document{}, err
	}
	if len(prefixes) == 0 {
		return botauth.Document{}, errNotSetUp
	}
	return botauth.AddressList(prefixes, time.Now())
}

// maxLanguageList bounds the work that a client's list of languages can cause.
const maxLanguageList = 256

// chooseLanguage prefers ?lang= to Accept-Language, and falls back on English.
func chooseLanguage(r *http.Request) string {
	for _, list := range []string{r.URL.Query().Get("lang"), r.Header.Get("Accept-Language")} {
		tags, _, _ := language.ParseAcceptLanguage(list[:min(len(list), maxLanguageList)])
		for _, tag := range tags {
			if base, _, _ := tag.Raw(); translations[base.String()] != nil {
				return base.String()
			}
		}
	}
	return languages[0]
}
