package console

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

const (
	decisionsShown = 5
	longestText    = 16 << 10
)

type hostPage struct {
	politeness.Status
	Known     bool
	Workflow  string
	By        string
	OptOuts   politeness.OptOuts
	Attention app.Attention
	// Decisions are staff's latest about the host.
	Decisions []store.LogEntry
	// Day is nil while no crawl has done anything there.
	Day *hostDay
}

func (c *console) host(r *http.Request) (page, error) {
	name, err := parseHost(r.PathValue("host"))
	if err != nil {
		return page{}, err
	}
	ctx, data := r.Context(), &hostPage{Status: politeness.Status{Host: name, State: "unknown"}, By: rememberedName(r)}
	hosts, err := c.Store.Hosts.List(ctx, store.HostFilter{Filter: store.Filter{Host: name}})
	if err != nil {
		return page{}, err
	}
	if data.Known = len(hosts) > 0; data.Known {
		data.Status = hosts[0]
		if workflows := c.workflowsURL(); workflows != "" {
			data.Workflow = workflows + "/" + url.PathEscape("host/"+weburl.ShortHost(name))
		}
	}
	if data.OptOuts, err = c.Store.OptOuts.List(ctx, name); err != nil {
		return page{}, err
	}
	if _, whole := data.OptOuts.WholeSite(); whole {
		data.State = politeness.OptedOut
	}
	if data.Attention, err = app.NeedsAttention(ctx, c.Store, name, ""); err != nil {
		return page{}, err
	}
	decisions := store.LogFilter{Filter: store.Filter{Host: name, Limit: decisionsShown}, Part: store.StaffDecisions, NewestFirst: true}
	if err := c.Store.Log.Search(ctx, decisions, into(&data.Decisions)); err != nil {
		return page{}, err
	}
	day, err := c.dayField(r)
	if err == nil {
		data.Day, err = c.sumUpDay(ctx, name, day)
	}
	return page{template: "host", Title: weburl.ReadableHost(name), Section: "hosts", Data: data}, err
}

// clip bounds a site's text, and names the command that prints all of it.
func clip(text, command string) string {
	if len(text) <= longestText {
		return text
	}
	return strings.ToValidUTF8(text[:longestText], "") + "\n… cut here; `" + command + "` prints the rest"
}
