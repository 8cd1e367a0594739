// Package reason names what became of a URL. One list serves the log, the
// summary, the metrics and the console.
package reason

import (
	"maps"
	"slices"
)

// Reason is the outcome of a request, or why none was sent.
type Reason string

// Outcomes of a request.
const (
	Sent         Reason = "sent" // no answer is on record yet
	NotSent      Reason = "not_sent"
	OK           Reason = "ok"
	NotModified  Reason = "not_modified"
	Redirected   Reason = "redirected"
	NoData       Reason = "no_data"
	Filtered     Reason = "filtered"
	Duplicate    Reason = "duplicate"
	NoIndex      Reason = "noindex"
	NotHTML      Reason = "not_html"
	Gone         Reason = "gone"
	Refused      Reason = "refused"
	Throttled    Reason = "throttled"
	Challenge    Reason = "challenge"
	ServerError  Reason = "server_error"
	HTTPError    Reason = "http_error"
	Timeout      Reason = "timeout"
	NetworkError Reason = "network_error"
	TooLarge     Reason = "too_large"
	Unreadable   Reason = "unreadable"
	BadRedirect  Reason = "bad_redirect"
	Interrupted  Reason = "interrupted"
)

// Reservations, found before or after a request.
const (
	TDMReserved   Reason = "tdm_reserved"
	NoAI          Reason = "noai"
	UsageReserved Reason = "usage_reserved"
)

// Decisions not to request.
const (
	Disallowed        Reason = "robots_disallowed"
	RobotsUnreachable Reason = "robots_unreachable"
	TDMUnreachable    Reason = "tdmrep_unreachable"
	DelayTooLong      Reason = "crawl_delay_too_long"
	OptedOut          Reason = "opted_out"
	Paused            Reason = "paused"
	Cooldown          Reason = "cooldown"
	Blocked           Reason = "blocked"
	PrivateAddress    Reason = "private_address"
	NoContact         Reason = "no_contact"
	CannotSend        Reason = "cannot_send"
	NoKey             Reason = "no_key"
	Excluded          Reason = "excluded"
	OverBudget        Reason = "over_budget"
	TooDeep           Reason = "too_deep"
	HasInterface      Reason = "has_interface"
)

// Why a browser does not get what a page asks for.
const (
	ThirdParty   Reason = "third_party"
	NotPlainGET  Reason = "not_plain_get"
	UnwantedKind Reason = "unwanted_kind"
)

// Why a page's scripts gave no page.
const (
	RenderTimeout  Reason = "render_timeout"
	RenderMemory   Reason = "render_memory"
	RenderRequests Reason = "render_requests"
	RenderDialog   Reason = "render_dialog"
	RenderLeft     Reason = "render_left"
	RenderCrashed  Reason = "render_crashed"
	NoBrowser      Reason = "no_browser"
)

// What an operator did to a host or its data.
const (
	Resumed   Reason = "resumed"
	Forgotten Reason = "forgotten"
	Dismissed Reason = "dismissed"
)

var explanations = map[Reason]string{
	Sent:              "sent, no answer yet",
	NotSent:           "not sent: the permit ran out first",
	OK:                "read",
	NotModified:       "unchanged since the last visit",
	Redirected:        "redirected",
	NoData:            "read, but without schema.org data",
	Filtered:          "read, but the profile keeps none of its data",
	Duplicate:         "a copy of another page, which holds its data",
	NoIndex:           "marked noindex",
	NotHTML:           "not an HTML page",
	Gone:              "gone (404 or 410)",
	Refused:           "refused by the site (401, 402, 403 or 451)",
	Throttled:         "the site asked to slow down (429 or 503)",
	Challenge:         "the site answered with a challenge",
	ServerError:       "server error",
	HTTPError:         "unexpected status",
	Timeout:           "no whole answer in time",
	NetworkError:      "network failure",
	TooLarge:          "past a size limit",
	Unreadable:        "the answer could not be read",
	BadRedirect:       "a redirect that loops, goes on too long or leads nowhere",
	Interrupted:       "the worker broke the request off",
	TDMReserved:       "text and data mining is reserved",
	NoAI:              "marked noai",
	UsageReserved:     "reserved by Content-Usage or Content-Signal",
	Disallowed:        "forbidden by robots.txt",
	RobotsUnreachable: "robots.txt could not be read",
	TDMUnreachable:    "tdmrep.json could not be read",
	DelayTooLong:      "Crawl-delay is above an hour",
	OptedOut:          "the owner opted out",
	Paused:            "the host is paused",
	Cooldown:          "the host is cooling down",
	Blocked:           "the host blocks the bot",
	PrivateAddress:    "a private address (--allow-private admits a seed's)",
	NoContact:         "a bot with a name of its own needs bot.contact to reach public hosts",
	CannotSend:        "the signing key, source address or proxy cannot be used, or the machine is out of sockets",
	NoKey:             "the interface's key is missing",
	Excluded:          "left out by a pattern",
	OverBudget:        "past the page budget (--max-pages)",
	TooDeep:           "past the depth (--depth)",
	HasInterface:      "the site's interface is read in place of its pages",
	ThirdParty:        "on a host that render_hosts does not name",
	NotPlainGET:       "not a GET without credentials",
	UnwantedKind:      "not a script, a style sheet or data",
	RenderTimeout:     "the page's scripts ran too long",
	RenderMemory:      "the page's scripts took too much memory",
	RenderRequests:    "the page's scripts asked for too much",
	RenderDialog:      "the page's scripts opened a dialog",
	RenderLeft:        "the page's scripts left the page",
	RenderCrashed:     "the browser died",
	NoBrowser:         "no worker with Chromium took the page",
	Resumed:           "the host is resumed",
	Forgotten:         "an operator had the host's data erased",
	Dismissed:         "an operator has seen which offers the host lost",
}

// All returns every reason, by name.
func All() []Reason { return slices.Sorted(maps.Keys(explanations)) }

// Explain returns the reason in words.
func (r Reason) Explain() string { return explanations[r] }

// Read reports whether the page's content was seen and could be used.
func (r Reason) Read() bool {
	return r == OK || r == NotModified || r == NoData || r == Filtered || r == Duplicate || r == NoIndex
}

// Forbids reports whether the site does not want the page's data used.
func (r Reason) Forbids() bool {
	return r == TDMReserved || r == NoAI || r == UsageReserved || r == Disallowed || r == OptedOut || r == NoIndex
}

// IsFault reports whether an outcome is neither the site's wish nor the operator's.
func (r Reason) IsFault() bool {
	switch r {
	case Redirected, DelayTooLong, Paused, Excluded, OverBudget, TooDeep, HasInterface:
		return false
	}
	return !r.Read() && !r.Forbids()
}
