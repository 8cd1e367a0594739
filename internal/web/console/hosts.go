package console

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

type hostsPage struct {
	listing[politeness.Status]
	Notable   bool
	Attention app.Attention
	// Typed is the host that the search names, known or not.
	Typed string
}

func (c *console) hosts(r *http.Request) (page, error) {
	data := hostsPage{Notable: field(r, "notable") != "", Typed: hostIn(field(r, "q"))}
	var err error
	data.listing, err = list(r, func(filter store.Filter) ([]politeness.Status, error) {
		hosts, err := c.Store.Hosts.List(r.Context(), store.HostFilter{Filter: filter, Notable: data.Notable})
		if err != nil || len(hosts) > 0 || data.Typed == "" {
			return hosts, err
		}
		filter.Text = data.Typed
		return c.Store.Hosts.List(r.Context(), store.HostFilter{Filter: filter, Notable: data.Notable})
	})
	if err == nil {
		data.Attention, err = app.NeedsAttention(r.Context(), c.Store, "", "")
	}
	return page{template: "hosts", Title: "Hosts", Section: "hosts", Data: data}, err
}

// hostIn returns the host in what staff paste from an owner's mail, or "": a
// URL, a name with www. or a mail address, bare or as in "Name <address>".
func hostIn(text string) string {
	if start := strings.LastIndex(text, "<"); start >= 0 {
		text, _, _ = strings.Cut(text[start+1:], ">")
	}
	if !strings.Contains(text, ".") {
		return ""
	}
	if !strings.Contains(text, "/") {
		text = text[strings.LastIndex(text, "@")+1:]
	}
	host, _ := weburl.ParseHost(text)
	return host
}

func (c *console) pause(r *http.Request) (page, error) {
	host, err := parseHost(r.PathValue("host"))
	if err != nil {
		return page{}, err
	}
	if err := app.Pause(r.Context(), c.Store, host, cmp.Or(field(r, "reason"), "paused in the console")); err != nil {
		return page{}, err
	}
	return page{redirect: hostPath(host)}, nil
}

func (c *console) resume(r *http.Request) (page, error) {
	host, err := parseHost(r.PathValue("host"))
	if err == nil {
		_, err = app.Resume(r.Context(), c.Store, host)
	}
	if errors.Is(err, app.ErrOptedOut) {
		return page{}, refusal{http.StatusConflict, err.Error() + "."}
	}
	return page{redirect: hostPath(host)}, err
}

func (c *console) dismissLost(r *http.Request) (page, error) {
	host, err := parseHost(r.PathValue("host"))
	if err != nil {
		return page{}, err
	}
	by := field(r, "by")
	if by == "" {
		return page{}, refusal{http.StatusUnprocessableEntity, "Say who has seen it."}
	}
	_, err = app.DismissLost(r.Context(), c.Store, host, by)
	return page{redirect: hostPath(host), cookie: rememberName(r, by)}, err
}
