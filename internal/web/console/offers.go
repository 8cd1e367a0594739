package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/store"
)

var offerStatuses = []facts.Status{facts.Held, facts.Verified, facts.Stale, facts.Rejected}

// offerRow is an offer's latest reading, and the one that is published if that
// is another.
type offerRow struct {
	facts.View
	Published *facts.View
}

type offersPage struct {
	listing[offerRow]
	Status   facts.Status
	Statuses []facts.Status
}

// loadOffers returns the offers with a status, or all for "".
func (c *console) loadOffers(ctx context.Context, filter store.OfferFilter, status facts.Status) (rows []offerRow, err error) {
	wanted := func(s facts.Status) bool { return status == "" || status == s }
	filter.Verified, filter.Held, filter.Stale, filter.Rejected = wanted(facts.Verified), wanted(facts.Held), wanted(facts.Stale), wanted(facts.Rejected)
	err = c.Store.Offers.List(ctx, filter, func(o facts.View) error {
		if last := len(rows) - 1; last >= 0 && rows[last].ID == o.ID {
			rows[last] = offerRow{o, new(rows[last].View)}
		} else {
			rows = append(rows, offerRow{View: o})
		}
		return nil
	})
	return rows, err
}

func (c *console) offers(r *http.Request) (page, error) {
	data := offersPage{Status: facts.Status(field(r, "status")), Statuses: offerStatuses}
	if data.Status != "" && !slices.Contains(offerStatuses, data.Status) {
		return page{}, refusal{http.StatusBadRequest, "The status must be held, verified, stale or rejected."}
	}
	var err error
	data.listing, err = list(r, func(filter store.Filter) ([]offerRow, error) {
		return c.loadOffers(r.Context(), store.OfferFilter{Filter: filter}, data.Status)
	})
	return page{template: "offers", Title: "Offers", Section: "offers", Data: data}, err
}

type offerPage struct {
	offerRow
	// History is newest first.
	History []facts.Step
	Plot    *plot
	Form    facts.Review
}

// Dismissible reports whether the offer went stale after staff last marked it as seen.
func (p offerPage) Dismissible() bool {
	seen := len(p.History) > 0 && p.History[0].Status == facts.Stale && p.History[0].At.After(p.ConfirmedAt)
	return p.Status == facts.Stale && p.Reason != facts.NotYetValid && !seen
}

func (c *console) offer(r *http.Request) (page, error) {
	return c.showOffer(r, facts.Review{By: rememberedName(r)})
}

func (c *console) showOffer(r *http.Request, form facts.Review) (page, error) {
	ctx, id := r.Context(), r.PathValue("id")
	rows, err := c.loadOffers(ctx, store.OfferFilter{ID: id}, "")
	if err != nil {
		return page{}, err
	}
	if len(rows) == 0 {
		return page{}, refusal{http.StatusNotFound, "There is no such offer. It may have been withdrawn."}
	}
	history, err := c.Store.Offers.History(ctx, id)
	if err != nil {
		return page{}, err
	}
	if form.Reading != rows[0].Reading {
		form.Price, form.Currency = "", "" // they were meant for another reading
	}
	now, err := c.Store.Now(ctx)
	data := offerPage{rows[0], history, plotPrices(history, now), form}
	slices.Reverse(data.History)
	return page{template: "offer", Title: cmp.Or(data.Name, "Offer"), Section: "offers", Data: data}, err
}

func (c *console) review(r *http.Request) (page, error) {
	decision := field(r, "decision")
	review := facts.Review{
		Offer: r.PathValue("id"), By: field(r, "by"), Approve: decision == "approve",
		Reading: field(r, "reading"), Price: field(r, "price"), Currency: field(r, "currency"),
	}
	if review.Reading == "" || !review.Approve && decision != "reject" {
		return page{}, refusal{http.StatusBadRequest, "Approve or reject an offer on its page."}
	}
	problem := "Say who decides."
	if review.By != "" {
		_, err := app.Review(r.Context(), c.Store, review)
		if !errors.Is(err, facts.ErrReview) {
			return page{redirect: "/offers/" + url.PathEscape(review.Offer), cookie: rememberName(r, review.By)}, err
		}
		_, cause, _ := strings.Cut(err.Error(), review.Offer+": ")
		problem = "Nothing was changed: " + cmp.Or(cause, err.Error()) + "."
	}
	p, err := c.showOffer(r, review)
	p.status, p.Problem = http.StatusUnprocessableEntity, problem
	return p, err
}
