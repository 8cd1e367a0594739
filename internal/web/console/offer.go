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
	"github.com/galateo-crawler/galateo/internal/evidence"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/store"
)

type offerPage struct {
	offerRow
	// Terms is the published reading, or else the row's.
	Terms facts.View
	// History is newest first.
	History []facts.Step
	// Evidence is newest first too.
	Evidence []evidence.Version
	Plot     *plot
	Months   int
	Form     reviewForm
	// Decided says that a decision has led here, and Next is the held offer to go on with.
	Decided bool
	Next    string
}

// Dismissible reports whether the offer went stale after staff last marked it as seen.
func (p offerPage) Dismissible() bool {
	seen := len(p.History) > 0 && p.History[0].Status == facts.Stale && p.History[0].At.After(p.ConfirmedAt)
	return p.Status == facts.Stale && p.Reason != facts.NotYetValid && !seen
}

func (c *console) offer(r *http.Request) (page, error) {
	return c.showOffer(r, reviewForm{Review: facts.Review{By: rememberedName(r)}})
}

func (c *console) loadOffer(ctx context.Context, id string) (app.OfferReadings, error) {
	found, err := app.FindOffers(ctx, c.Store, withStatus(store.OfferFilter{ID: id}, ""))
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, refusal{http.StatusNotFound, "There is no such offer. It may have been withdrawn."}
	}
	return found[0], nil
}

func (c *console) showOffer(r *http.Request, form reviewForm) (page, error) {
	ctx, id := r.Context(), r.PathValue("id")
	readings, err := c.loadOffer(ctx, id)
	if err != nil {
		return page{}, err
	}
	data := offerPage{offerRow: newOfferRow(readings, usualMonths), Months: usualMonths, Form: form, Decided: field(r, "decided") != ""}
	data.Terms = *cmp.Or(data.Published, &data.View)
	if data.History, err = c.Store.Offers.History(ctx, id); err != nil {
		return page{}, err
	}
	if data.Evidence, err = c.Store.Evidence.Versions(ctx, id); err != nil {
		return page{}, err
	}
	if data.Next, err = c.nextHeld(ctx, id); err != nil {
		return page{}, err
	}
	now, err := c.Store.Now(ctx)
	data.Plot = plotPrices(data.History, now)
	slices.Reverse(data.History)
	slices.Reverse(data.Evidence)
	return page{template: "offer", Title: cmp.Or(data.Name, "Offer"), Section: "offers", Data: data}, err
}

// nextHeld returns the ID of the held offer that follows one in the list, or of the first, or "".
func (c *console) nextHeld(ctx context.Context, id string) (string, error) {
	for _, following := range []string{id, ""} {
		found, err := app.FindOffers(ctx, c.Store, withStatus(store.OfferFilter{Filter: store.Filter{Limit: 1}, Following: following}, facts.Held))
		if err != nil {
			return "", err
		}
		if len(found) > 0 && found[0][0].ID != id {
			return found[0][0].ID, nil
		}
	}
	return "", nil
}

var decisions = map[string]func(context.Context, *store.Store, facts.Review) (facts.Ruling, error){
	"approve": app.Review, "reject": app.Review, "correct": app.Correct, "retract": app.Retract,
}

// review stays on the offer and links to the next. To show that one at once would
// put its Approve under the second half of a double click.
func (c *console) review(r *http.Request) (page, error) {
	form := readReviewForm(r)
	decide := decisions[form.Decision]
	if form.Reading == "" || decide == nil {
		return page{}, refusal{http.StatusBadRequest, "Decide on an offer on its page."}
	}
	_, err := decide(r.Context(), c.Store, form.Review)
	if !errors.Is(err, facts.ErrReview) {
		return page{redirect: "/offers/" + url.PathEscape(form.Offer) + "?decided=1", cookie: rememberName(r, form.By)}, err
	}
	_, cause, _ := strings.Cut(err.Error(), form.Offer+": ")
	cause, _, _ = strings.Cut(cause, "; to overrule that") // here the form below does
	form.Unconfirmed = errors.Is(err, facts.ErrUnconfirmed)
	problem := "Nothing was changed: " + cmp.Or(cause, err.Error()) + "."
	p, err := c.showOffer(r, form)
	p.status, p.Problem = http.StatusUnprocessableEntity, problem
	return p, err
}
