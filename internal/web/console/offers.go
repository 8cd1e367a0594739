package console

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/offer"
	"github.com/galateo-crawler/galateo/internal/store"
)

var offerStatuses = []facts.Status{facts.Held, facts.Verified, facts.Stale, facts.Rejected}

// usualMonths is the time that costs are added up over, unless staff choose another.
const usualMonths = 24

// offerRow is an offer, by the reading that most needs a person.
type offerRow struct {
	facts.View
	// Published is the verified reading, and Waiting are those that are held or rejected.
	Published *facts.View
	Waiting   []facts.View
}

func newOfferRow(readings app.OfferReadings, months int) (row offerRow) {
	for _, v := range readings {
		if v = v.WithCost(months); v.Reading == "" {
			row.Published = &v
		} else {
			row.Waiting = append(row.Waiting, v)
		}
		if row.Status != facts.Held {
			row.View = v
		}
	}
	return row
}

// Rivals returns the readings that disagree with the row's own.
func (r offerRow) Rivals() []facts.View {
	return slices.DeleteFunc(slices.Clone(r.Waiting), func(v facts.View) bool { return v.Reading == r.Reading })
}

// withStatus chooses the offers with a status, or all for "".
func withStatus(filter store.OfferFilter, status facts.Status) store.OfferFilter {
	wanted := func(s facts.Status) bool { return status == "" || status == s }
	filter.Verified, filter.Held, filter.Stale, filter.Rejected = wanted(facts.Verified), wanted(facts.Held), wanted(facts.Stale), wanted(facts.Rejected)
	filter.InProfile = status == facts.Held
	return filter
}

type offersPage struct {
	listing[offerRow]
	Status   facts.Status
	Statuses []facts.Status
	Months   int
	// FirstReadings are the hosts that have some among the rows.
	FirstReadings []string
	// SeenAt is when the list was made, so that nothing later is approved with it.
	SeenAt time.Time
	By     string
	// Approved counts what the last approval of a host did, if that led here.
	Approved *int
}

func (c *console) offers(r *http.Request) (page, error) {
	data := offersPage{Status: facts.Status(field(r, "status")), Statuses: offerStatuses, Months: usualMonths, By: rememberedName(r)}
	if data.Status != "" && !slices.Contains(offerStatuses, data.Status) {
		return page{}, refusal{http.StatusBadRequest, "The status must be held, verified, stale or rejected."}
	}
	var err error
	if text := field(r, "cost_over"); text != "" {
		if data.Months, err = strconv.Atoi(text); err != nil || data.Months < 1 || data.Months > offer.MaxCostMonths {
			return page{}, refusal{http.StatusBadRequest, fmt.Sprintf("The cost is added up over 1 to %d months.", offer.MaxCostMonths)}
		}
	}
	if approved, err := strconv.Atoi(field(r, "approved")); err == nil {
		data.Approved = &approved
	}
	if data.SeenAt, err = c.Store.Now(r.Context()); err != nil {
		return page{}, err
	}
	data.listing, err = list(r, func(filter store.Filter) (rows []offerRow, err error) {
		found, err := app.FindOffers(r.Context(), c.Store, withStatus(store.OfferFilter{Filter: filter}, data.Status))
		for _, readings := range found {
			rows = append(rows, newOfferRow(readings, data.Months))
		}
		return rows, err
	})
	for _, row := range data.Rows {
		if facts.IsFirstReading(row.Reason) && !slices.Contains(data.FirstReadings, row.Host) {
			data.FirstReadings = append(data.FirstReadings, row.Host)
		}
	}
	return page{template: "offers", Title: "Offers", Section: "offers", Data: data}, err
}

// CanApproveAll reports whether the list is that of one host, with no search that hides some of it.
func (p offersPage) CanApproveAll() bool { return p.Host != "" && p.Text == "" }

func (c *console) approveHost(r *http.Request) (page, error) {
	host, err := parseHost(r.PathValue("host"))
	if err != nil {
		return page{}, err
	}
	seenAt, err := strconv.ParseInt(field(r, "seen"), 10, 64)
	if err != nil {
		return page{}, refusal{http.StatusBadRequest, "Approve a host's first readings above their list."}
	}
	approval := app.HostApproval{Host: host, By: field(r, "by"), Note: field(r, "note"), SeenAt: time.UnixMilli(seenAt)}
	approved, _, err := app.ApproveHost(r.Context(), c.Store, approval)
	if errors.Is(err, facts.ErrReview) {
		return page{}, refusal{http.StatusUnprocessableEntity, err.Error()}
	}
	query := url.Values{"host": {host}, "approved": {strconv.Itoa(approved)}}
	return page{redirect: "/offers?" + query.Encode(), cookie: rememberName(r, approval.By)}, err
}
