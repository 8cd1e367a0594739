package console

import (
	"cmp"
	"html/template"
	"net/url"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/offer"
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
	"price":        price,
	"duration":     duration,
	"why":          func(why offer.Reason) string { return cmp.Or(offerReasons[why], string(why)) },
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

var offerReasons = map[offer.Reason]string{
	offer.AmbiguousAmount:  "the amount can be read in two ways",
	offer.NoCurrency:       "the site names no currency",
	offer.SourcesDisagree:  "the page states different prices",
	offer.PriceJump:        "the price jumped",
	offer.CurrencyChanged:  "the currency changed",
	offer.PeriodChanged:    "the period changed",
	offer.NewRule:          "first result of a new site rule",
	offer.FirstReading:     "first reading of the page's text",
	offer.UnknownCondition: "words beside the price may be a condition",
	offer.ZeroPrice:        "the price is 0, and the item is not available",
	facts.Expired:          "it has expired",
	facts.NotYetValid:      "it is not valid yet",
	facts.Unconfirmed:      "the site has not confirmed it lately",
}

var durationUnits = map[string]string{"D": "day", "W": "week", "M": "month", "Y": "year"}

// duration spells out an ISO 8601 duration of one calendar unit, such as P24M.
func duration(iso string) string {
	rest, _ := strings.CutPrefix(iso, "P")
	unit := strings.TrimLeft(rest, "0123456789")
	switch n, word := strings.TrimSuffix(rest, unit), durationUnits[unit]; {
	case word == "" || n == "":
		return iso
	case n == "1":
		return "1 " + word
	default:
		return n + " " + word + "s"
	}
}

func price(o offer.Offer) string {
	if o.Price == "" {
		return "amount in doubt"
	}
	text := strings.TrimSpace(o.Currency + " " + o.Price)
	if o.FromPrice {
		text = "from " + text
	}
	if per := cmp.Or(strings.TrimPrefix(duration(o.Period), "1 "), excerpt.Of(o.Unit, 40)); per != "" {
		text += " / " + per
	}
	return text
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
