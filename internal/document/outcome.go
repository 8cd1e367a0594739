package document

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/reservation"
	"github.com/galateo-crawler/galateo/internal/sitemap"
)

// Outcome is what came of a capture, with its own reservations.
type Outcome struct {
	Reason reason.Reason
	// Detail is for the log.
	Detail  string
	Signals reservation.Signals
	Verdict reservation.Verdict
}

// Outcome judges the capture that x was extracted from.
func (x Extraction) Outcome(c Capture, bot reservation.Bot) Outcome {
	o := Outcome{Signals: reservation.Collect(c.Header, x.Metas, bot.Token)}
	o.Verdict = o.Signals.Judge(bot, c.Now)
	o.Reason, o.Detail = reason.NoData, x.detail(o.Verdict)
	switch refusal := politeness.Forbidden(o.Verdict, x.Kind); {
	case !x.Refresh.IsZero() && !o.Verdict.Reserved: // such pages are marked noindex as a matter of course
		o.Reason = reason.Redirected
	case refusal.Reason != "":
		o.Reason, o.Detail = refusal.Reason, refusal.Detail
	case errors.Is(x.Err, errNotHTML):
		o.Reason, o.Detail = reason.NotHTML, MediaType(c.Header)
	case x.Err != nil:
		o.Reason, o.Detail = Unreadable(x.Err), x.Err.Error()
	case len(x.Records)+len(x.Offers) > 0 || c.WithoutMarkup || x.Kind == frontier.Sitemap:
		o.Reason = reason.OK
	case x.Found > 0:
		o.Reason = reason.Filtered
	}
	return o
}

func (x Extraction) detail(verdict reservation.Verdict) string {
	details := slices.Concat(x.Notes.Problems, []string{verdict.Warning})
	if verdict.NoFollow {
		details = append(details, "nofollow")
	}
	if license := cmp.Or(verdict.License, x.License); license != "" {
		details = append(details, "RSL licence, not evaluated: "+license)
	}
	if x.BadLinks > 0 {
		details = append(details, fmt.Sprintf("links not followed for their user info or for being over 8 KiB: %d", x.BadLinks))
	}
	return strings.Join(slices.DeleteFunc(details, func(d string) bool { return d == "" }), "; ")
}

// Unreadable names the error of reading a body.
func Unreadable(err error) reason.Reason {
	if errors.Is(err, ErrTooLarge) || errors.Is(err, sitemap.ErrTooLarge) || errors.Is(err, sitemap.ErrTooMany) {
		return reason.TooLarge
	}
	return reason.Unreadable
}
