package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/store"
)

func (c *console) register(r *http.Request) (page, error) {
	data, err := list(r, func(filter store.Filter) ([]politeness.OptOut, error) {
		entries, err := app.FindOptOuts(r.Context(), c.Store, cmp.Or(filter.Text, filter.Host))
		slices.Reverse(entries)
		return entries[min(filter.Offset, len(entries)):], err
	})
	return page{template: "register", Title: "Opt-outs", Section: "optouts", Data: data}, err
}

type entryPage struct {
	politeness.OptOut
	Reply   string
	Notices []warning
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
	reply, err := app.ReplyTo(r.Context(), c.Store, entry)
	form := optOutForm{By: rememberedName(r), Reason: entry.Reason}
	return page{template: "entry", Title: "Opt-out of " + entry.Target.Readable(), Section: "optouts",
		Data: entryPage{entry, reply.Text, form.offering(reply.Warnings)}}, err
}

// warning is an app.Warning, with the link to its target's preview.
type warning struct {
	app.Warning
	Link string
}

func (f optOutForm) offering(warnings []app.Warning) (list []warning) {
	for _, w := range warnings {
		offered := warning{Warning: w}
		if w.Instead != nil {
			offered.Link = "/optouts/preview?" + url.Values{"target": {w.Instead.String()}, "by": {f.By}, "reason": {f.Reason}}.Encode()
		}
		list = append(list, offered)
	}
	return list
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
	app.Impact
	Notices []warning
	Store   string
}

// previewOptOut changes nothing, and the form asks for it by GET, so that Back leads to it again.
func (c *console) previewOptOut(r *http.Request) (page, error) {
	form := readOptOutForm(r)
	entry, problem := form.check()
	if problem != "" || field(r, "change") != "" {
		return form.page(problem), nil
	}
	form.Preview = rand.Text()
	impact, err := app.PreviewOptOut(r.Context(), c.Store, entry.Target)
	return page{template: "preview", Title: "Confirm the opt-out", Section: "optouts",
		Data: previewPage{form, impact, form.offering(impact.Warnings), c.Store.Name()}}, err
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
	decided, err := app.DecideOptOut(context.WithoutCancel(r.Context()), c.Store, entry)
	return page{redirect: "/optouts/entry?id=" + url.QueryEscape(decided.Entry.ID), cookie: rememberName(r, form.By)}, err
}
