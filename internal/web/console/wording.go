package console

import (
	"html/template"
	"net/url"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

var wording = template.FuncMap{
	"when":         when,
	"date":         date,
	"readableHost": weburl.ReadableHost,
	"hostName":     app.HostName,
	"readablePath": weburl.ReadablePath,
	"already":      app.AlreadyOptedOut,
	"paceOf":       app.PaceOf,
	"count":        count,
	"number":       number,
	"short":        func(text string) string { return excerpt.Of(text, 200) },
	"hostPath":     hostPath,
	"webURL":       webURL,
	"coverage":     app.Coverage,
	"waitsFor":     waitsFor,
	"price":        app.Price,
	"duration":     app.Duration,
	"conditions":   app.Conditions,
	"changes":      app.Changes,
	"why":          app.Why,
	"noCost":       app.WhyNoCost,
	"value":        app.Value,
	"label":        label,
	"tone":         tone,
}

func when(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.DateTime)
}

func date(t time.Time) string { return t.UTC().Format(time.DateOnly) }

func number(n int) string { return message.NewPrinter(language.English).Sprint(n) }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

func hostPath(host string) string { return "/hosts/" + url.PathEscape(host) }

// webURL returns an http or https URL for a link, and "" for anything else.
func webURL(text string) string {
	u, err := weburl.Parse(text)
	if err != nil {
		return ""
	}
	return u.String()
}

// waitsFor leaves out the command that resumes a host, since here a button does.
func waitsFor(host politeness.Status) string {
	if _, why, found := strings.Cut(host.WaitsFor, ": "); found && host.State == politeness.Paused {
		return "staff to resume it: " + why
	}
	return host.WaitsFor
}

// tone is the CSS class of a log entry.
func tone(e store.LogEntry) string {
	switch {
	case !e.Requested:
		return "quiet"
	case e.Status == 0 && !e.EndedAt.IsZero(), e.Status >= 400 && e.Status != 404 && e.Status != 410:
		return "bad"
	}
	return "good"
}
