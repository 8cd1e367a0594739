package console

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/store"
)

type hostsPage struct {
	listing[politeness.Status]
	Notable bool
	// State is paused, blocked or empty.
	State     politeness.State
	Attention app.Attention
	// Unknown is a host that the search names, and the bot does not know.
	Unknown string
}

func (c *console) hosts(r *http.Request) (page, error) {
	data := hostsPage{Notable: field(r, "notable") != "", State: politeness.State(field(r, "state"))}
	chosen := store.HostFilter{Notable: data.Notable, Paused: data.State == politeness.Paused, Blocked: data.State == politeness.Blocked}
	if data.State != "" && !chosen.Paused && !chosen.Blocked {
		return page{}, refusal{http.StatusBadRequest, "The state must be paused or blocked."}
	}
	var err error
	data.listing, err = list(r, func(filter store.Filter) ([]politeness.Status, error) {
		chosen.Filter = filter
		found, err := app.FindHosts(r.Context(), c.Store, chosen)
		data.Unknown = found.Unknown
		return found.Hosts, err
	})
	if err == nil {
		data.Attention, err = app.NeedsAttention(r.Context(), c.Store, "", "")
	}
	return page{template: "hosts", Title: "Hosts", Section: "hosts", Data: data}, err
}

func (c *console) pause(r *http.Request) (page, error) {
	host, err := parseHost(r.PathValue("host"))
	if err != nil {
		return page{}, err
	}
	by := cmp.Or(field(r, "by"), rememberedName(r))
	return page{redirect: hostPath(host), cookie: rememberName(r, by)}, app.Pause(r.Context(), c.Store, host, by, field(r, "reason"))
}

func (c *console) resume(r *http.Request) (page, error) {
	host, err := parseHost(r.PathValue("host"))
	by := cmp.Or(field(r, "by"), rememberedName(r))
	if err == nil {
		_, err = app.Resume(r.Context(), c.Store, host, by)
	}
	if errors.Is(err, app.ErrOptedOut) {
		return page{}, refusal{http.StatusConflict, err.Error() + "."}
	}
	return page{redirect: hostPath(host), cookie: rememberName(r, by)}, err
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
