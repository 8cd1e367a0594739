package console

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

func (c *console) register(r *http.Request) (page, error) {
	data, err := list(r, func(filter store.Filter) ([]store.OptOut, error) {
		entries, err := c.Store.OptOuts(r.Context(), filter.Host)
		entries = slices.DeleteFunc(entries, func(o store.OptOut) bool {
			return !strings.Contains(strings.ToLower(fmt.Sprintln(o.Target, o.By, o.Reason, o.ID)), strings.ToLower(filter.Text))
		})
		slices.Reverse(entries)
		return entries[min(filter.Offset, len(entries)):], err
	})
	return page{template: "register", Title: "Opt-outs", Section: "optouts", Data: data}, err
}

type entryPage struct {
	store.OptOut
	Reply string
}

func (c *console) registerEntry(r *http.Request) (page, error) {
	entries, err := c.Store.OptOuts(r.Context(), "")
	if err != nil {
		return page{}, err
	}
	i := slices.IndexFunc(entries, func(o store.OptOut) bool { return o.ID == field(r, "id") })
	if i < 0 {
		return page{}, refusal{http.StatusNotFound, "The register has no such opt-out."}
	}
	entry := entries[i]
	p, err := c.Store.Profile(r.Context())
	if err != nil {
		return page{}, err
	}
	return page{template: "entry", Title: "Opt-out of " + entry.Target.String(), Section: "optouts",
		Data: entryPage{entry, entry.Confirmation(p.Bot.Token)}}, nil
}

// optOutForm is what staff typed. Preview is drawn at random and names the
// entry, so that a confirmation sent twice makes only one.
type optOutForm struct{ Typed, By, Reason, Preview string }

func readOptOutForm(r *http.Request) optOutForm {
	return optOutForm{field(r, "target"), field(r, "by"), field(r, "reason"), field(r, "preview")}
}

// check returns the target, or what is wrong with the form.
func (f optOutForm) check() (target weburl.Target, problem string) {
	target, err := weburl.ParseTarget(f.Typed)
	switch {
	case err != nil:
		problem = fmt.Sprintf("%q cannot be opted out: %v.", weburl.Redact(f.Typed), err)
	case f.By == "" || f.Reason == "":
		problem = "An opt-out needs your name and a reason."
	}
	return target, problem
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
	Impact store.Impact
	// Existing are the entries that concern the host already.
	Existing store.OptOuts
	Store    string
}

func (c *console) previewOptOut(r *http.Request) (page, error) {
	form := readOptOutForm(r)
	target, problem := form.check()
	if problem != "" || field(r, "change") != "" {
		return form.page(problem), nil
	}
	form.Preview = rand.Text()
	impact, err := c.Store.OptOutImpact(r.Context(), target)
	if err != nil {
		return page{}, err
	}
	existing, err := c.Store.OptOuts(r.Context(), target.Host)
	return page{template: "preview", Title: "Confirm the opt-out", Section: "optouts",
		Data: previewPage{form, target, impact, existing, c.Store.Name()}}, err
}

func (c *console) addOptOut(r *http.Request) (page, error) {
	form := readOptOutForm(r)
	target, problem := form.check()
	if problem == "" && (form.Preview == "" || field(r, "confirm") == "") {
		problem = "Nothing is recorded: look at what will stop, and confirm it there."
	}
	if problem != "" {
		return form.page(problem), nil
	}
	// A closed tab must not leave the withdrawal half done.
	ctx, id := context.WithoutCancel(r.Context()), store.Digest(form.Preview, target.String())[:12]
	added, err := c.Store.AddOptOuts(ctx, store.OptOut{ID: id, Target: target, By: form.By, Reason: form.Reason, How: "console"})
	switch {
	case err != nil && len(added) > 0:
		return page{}, fmt.Errorf("the opt-out is recorded and binds, but its data is not withdrawn yet; a worker will do that: %w", err)
	case err != nil:
		return page{}, fmt.Errorf("the opt-out may not be recorded, so send it again: %w", err)
	}
	return page{redirect: "/optouts/entry?id=" + id, cookie: rememberName(r, form.By)}, nil
}
