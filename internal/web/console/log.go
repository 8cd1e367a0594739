package console

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
)

type logPage struct {
	listing[store.LogEntry]
	Day     string
	Reason  reason.Reason
	Part    store.LogPart
	Reasons []reason.Reason
}

func (c *console) log(r *http.Request) (page, error) {
	host, err := parseHost(r.PathValue("host"))
	if err != nil {
		return page{}, err
	}
	data := logPage{Part: store.LogPart(field(r, "show")), Reasons: reason.All()}
	if !slices.Contains([]store.LogPart{"", store.Requests, store.Refusals, store.StaffDecisions}, data.Part) {
		return page{}, refusal{http.StatusBadRequest, "The log can show requests, refusals or staff."}
	}
	if data.Reason, err = app.ParseReason(field(r, "reason")); err != nil {
		return page{}, refusal{http.StatusBadRequest, err.Error() + "."}
	}
	day, err := c.dayField(r)
	if err != nil {
		return page{}, err
	}
	chosen := store.LogFilter{Reason: data.Reason, Part: data.Part, NewestFirst: true}
	if !day.IsZero() {
		data.Day, chosen.Before = date(day), day.AddDate(0, 0, 1)
	}
	data.listing, err = list(r, func(filter store.Filter) (entries []store.LogEntry, err error) {
		chosen.Filter = store.Filter{Host: host, Since: day, Limit: filter.Limit, Offset: filter.Offset}
		err = c.Store.Log.Search(r.Context(), chosen, into(&entries))
		return entries, err
	})
	data.Host = host
	return page{template: "log", Title: "Log of " + host, Section: "hosts", Data: data}, err
}

func (c *console) logEntry(r *http.Request) (page, error) {
	host, err := parseHost(r.PathValue("host"))
	if err != nil {
		return page{}, err
	}
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil || id < 1 {
		return notFound(r)
	}
	data, err := app.CircumstancesOf(r.Context(), c.Store, host, id)
	if data.Robots != nil {
		data.Robots.Text = clip(data.Robots.Text, "starter log HOST --summary")
	}
	return page{template: "request", Title: "Log entry of " + host, Section: "hosts", Data: data}, err
}
