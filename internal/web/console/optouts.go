package console

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

func (c *console) register(r *http.Request) (page, error) {
	data, err := list(r, func(filter store.Filter) ([]politeness.OptOut, error) {
		entries, err := c.Store.OptOuts.List(r.Context(), filter.Host)
		entries = slices.DeleteFunc(entries, func(o politeness.OptOut) bool {
			return !strings.Contains(strings.ToLower(fmt.Sprintln(o.Target, o.By, o.Reason, o.ID)), strings.ToLower(filter.Text))
		})
		slices.Reverse(entries)
		return entries[min(filter.Offset, len(entries)):], err
	})
	return page{template: "register", Title: "Opt-outs", Section: "optouts", Data: data}, err
}

type entryPage struct {
	politeness.OptOut
	Reply string
}

func (c *console) registerEntry(r *http.Request) (page, error) {
	entries, err := c.Store.OptOuts.List(r.Context(), "")
	if err != nil {
		return page{}, err
	}
	i := slices.IndexFunc(entries, func(o politeness.OptOut) bool { return o.ID == field(r, "id") })
	if i < 0 {
		return page{}, refusal{http.StatusNotFound, "The register has no such opt-out."}
	}
	entry := entries[i]
	p, err := c.Store.Settings.Profile(r.Context())
	if err != nil {
		return page{}, err
	}
	return page{template: "entry", Title: "Opt-out of " + entry.Target.String(), Section: "optouts",
		Data: entryPage{entry, app.Confirmation(entry, p.Bot.Token)}}, nil
}

// optOutForm is what staff typed. Preview is drawn at random and names the
// entry, so that a confirmation sent twice makes only one.
type optOutForm struct{ Typed, By, Reason, Preview string }

func readOptOutForm(r *http.Request) optOutForm {
	return optOutForm{field(r, "target"), field(r, "by"), field(r, "reason"), field(r, "preview")}
}

// check returns the entry, or what is wrong with the form.
func (f optOutForm) check() (_ politeness.OptOut, problem string) {
	entry, err := app.NewOptOut(f.Typed, f.By, f.Reason, "console")
	if errors.Is(err, app.ErrUnsigned) {
		problem = "An opt-out needs your name and a reason."
	} else if err != nil {
		problem = err.Error() + "."
	}
	return entry, problem
}

func (f optOutForm) page(problem string) page {
	p := page{template: "optout", Title: "New opt-out", Section: "optouts", Problem: problem, Data: f}
	if problem != "" {
		p.status = http.StatusUnprocessableEntity
	}
	return p
}

func (c *console) optOutForm(r *http.Request) (page, error) {
	return optOutForm{Typed: field(r, "target"), By: rememberedName(r)}.page(""), nil
}

type previewPage struct {
	optOutForm
	Target weburl.Target
	Impact app.Impact
	// Existing are the entries that concern the host already.
	Existing politeness.OptOuts
	Store    string
}

func (c *console) previewOptOut(r *http.Request) (page, error) {
	form := readOptOutForm(r)
	entry, problem := form.check()
	target := entry.Target
	if problem != "" || field(r, "change") != "" {
		return form.page(problem), nil
	}
	form.Preview = rand.Text()
	impact, err := app.PreviewOptOut(r.Context(), c.Store, target)
	if err != nil {
		return page{}, err
	}
	existing, err := c.Store.OptOuts.List(r.Context(), target.Host)
	return page{template: "preview", Title: "Confirm the opt-out", Section: "optouts",
		Data: previewPage{form, target, impact, existing, c.Store.Name()}}, err
}

func (c *console) addOptOut(r *http.Request) (page, error) {
	form := readOptOutForm(r)
	entry, problem := form.check()
	if problem == "" && (form.Preview == "" || field(r, "confirm") == "") {
		problem = "Nothing is recorded: look at what will stop, and confirm it there."
	}
	if problem != "" {
		return form.page(problem), nil
	}
	entry.ID = digest.Of(form.Preview, entry.Target.String())[:12]
	// A closed tab must not leave the withdrawal half done.
	_, err := app.OptOut(context.WithoutCancel(r.Context()), c.Store, entry)
	return page{redirect: "/optouts/entry?id=" + entry.ID, cookie: rememberName(r, form.By)}, err
}
