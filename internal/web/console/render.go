package console

import (
	"bytes"
	"cmp"
	"errors"
	"html/template"
	"net/http"
	"strings"

	"github.com/galateo-crawler/galateo/internal/store"
)

// page is the answer to a request: a template with its data, or a redirect.
type page struct {
	template string
	status   int
	redirect string
	cookie   *http.Cookie

	Title, Section string
	// Problem says why a form was not accepted.
	Problem string
	Data    any
}

type pageFunc func(*http.Request) (page, error)

// refusal is an error whose message is meant for staff.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

// frame is what surrounds every page.
type frame struct {
	page
	Body            template.HTML
	Menu, CanLogOut bool
	Temporal        string
}

var templates = template.Must(template.New("").Funcs(wording).ParseFS(files, "templates/*.html"))

func (c *console) serve(answer pageFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var p page
		err := r.ParseForm()
		if err != nil {
			err = refusal{http.StatusBadRequest, "The form cannot be read: " + err.Error() + "."}
		} else {
			p, err = answer(r)
		}
		if err != nil {
			p = c.failure(r, err)
		}
		if p.cookie != nil {
			http.SetCookie(w, p.cookie)
		}
		if p.redirect != "" {
			http.Redirect(w, r, p.redirect, http.StatusSeeOther)
			return
		}
		html, err := c.render(p)
		if err != nil {
			c.Logger.Error("cannot render a console page", "path", r.URL.Path, "error", err)
			http.Error(w, "The page cannot be shown; the worker's log says why.", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(cmp.Or(p.status, http.StatusOK))
		_, _ = w.Write(html) // fails only when the browser has left
	})
}

func (c *console) render(p page) ([]byte, error) {
	var body strings.Builder
	if err := templates.ExecuteTemplate(&body, p.template, p); err != nil {
		return nil, err
	}
	f := frame{page: p, Body: template.HTML(body.String()), Menu: p.template != "login", CanLogOut: c.Token != "", Temporal: c.workflowsURL()}
	var html bytes.Buffer
	err := templates.ExecuteTemplate(&html, "frame", f)
	return html.Bytes(), err
}

func (c *console) failure(r *http.Request, err error) page {
	status := http.StatusInternalServerError
	if refused, ok := errors.AsType[refusal](err); ok {
		status = refused.status
	} else if errors.Is(err, store.ErrNotFound) {
		status = http.StatusNotFound
	} else if r.Context().Err() == nil {
		c.Logger.Error("a console page failed", "path", r.URL.Path, "error", err)
	}
	return page{template: "failure", status: status, Title: http.StatusText(status), Problem: err.Error()}
}

// field returns a form's or query's value without the space around it.
func field(r *http.Request, name string) string { return strings.TrimSpace(r.FormValue(name)) }
