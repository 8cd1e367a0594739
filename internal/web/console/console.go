// Package console is the staff console: pages rendered on the server, with no
// script and no outside asset.
package console

import (
	"embed"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/galateo-crawler/galateo/internal/store"
)

//go:embed templates static
var files embed.FS

// Options say what the console shows, and to whom.
type Options struct {
	Store *store.Store
	// TemporalUI returns the address of the Temporal UI, or "" while none is known.
	TemporalUI func() string
	Namespace  string
	// Token is asked for as a login. Without one, the console answers only to
	// loopback names.
	Token  string
	Logger *slog.Logger
}

type console struct{ Options }

// Handler returns the console. Serve it on a listener from Listen.
func Handler(options Options) http.Handler {
	c := &console{options}
	staff := http.NewServeMux()
	for pattern, page := range map[string]pageFunc{
		"GET /{$}":                   c.hosts,
		"GET /hosts/{host}":          c.host,
		"GET /hosts/{host}/log":      c.log,
		"GET /hosts/{host}/log/{id}": c.logEntry,
		"POST /hosts/{host}/pause":   c.pause,
		"POST /hosts/{host}/resume":  c.resume,
		"POST /hosts/{host}/dismiss": c.dismissLost,
		"GET /records":               c.records,
		"GET /entities":              c.entities,
		"GET /entities/{id}":         c.entity,
		"GET /offers":                c.offers,
		"GET /offers/{id}":           c.offer,
		"POST /offers/{id}":          c.review,
		"POST /hosts/{host}/approve": c.approveHost,
		"GET /optouts":               c.register,
		"GET /optouts/entry":         c.registerEntry,
		"GET /optouts/new":           c.optOutForm,
		"GET /optouts/preview":       c.previewOptOut,
		"POST /optouts/preview":      c.previewOptOut,
		"POST /optouts":              c.addOptOut,
		"GET /":                      notFound,
	} {
		staff.Handle(pattern, c.serve(page))
	}
	mux := http.NewServeMux()
	mux.Handle("GET /static/{file}", http.FileServerFS(files))
	if c.Token == "" {
		mux.Handle("/", staff)
		return guard(loopbackOnly(mux))
	}
	mux.Handle("GET /login", c.serve(loginForm))
	mux.Handle("POST /login", c.serve(c.login))
	mux.Handle("POST /logout", c.serve(c.logout))
	mux.Handle("/", c.requireLogin(staff))
	return guard(mux)
}

func notFound(*http.Request) (page, error) {
	return page{}, refusal{http.StatusNotFound, "There is no such page."}
}

// workflowsURL returns the Temporal UI's list of workflows, or "".
func (c *console) workflowsURL() string {
	ui := c.TemporalUI()
	if ui == "" {
		return ""
	}
	return strings.TrimRight(ui, "/") + "/namespaces/" + url.PathEscape(c.Namespace) + "/workflows"
}
