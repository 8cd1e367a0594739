package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/document"
	"github.com/galateo-crawler/galateo/internal/facts"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/mapping"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

type extractCommand struct {
	Files  []string `arg:"" name:"file" help:"Saved pages, or a provider's .csv or .jsonld file; - for standard input."`
	URL    string   `required:"" help:"Where it came from. The [[site]] entry of that host supplies the rules."`
	Offers bool     `help:"Print the offers in place of the records."`
}

func (*extractCommand) Help() string {
	return "Example:\n\n  starter extract tarife.html --url https://example.ch/tarife/ --profile bot.toml --offers"
}

func (c *extractCommand) Run(s *session) error {
	u, err := weburl.ParseTyped(c.URL)
	if err != nil {
		return usageError("--url %s: %w", weburl.Redact(c.URL), err)
	}
	p, err := s.profileToRead()
	if err != nil {
		return err
	}
	if c.Offers {
		return printAll(s, offerColumns, func(yield func(facts.View) error) error {
			return c.each(p, u, func(content facts.Content, settings facts.Settings) (err error) {
				for _, o := range content.Offers {
					err = errors.Join(err, yield(facts.Preview(o, u, settings, time.Now())))
				}
				return err
			})
		})
	}
	return printAll(s, recordColumns, func(yield func(store.Record) error) error {
		return c.each(p, u, func(content facts.Content, _ facts.Settings) (err error) {
			for _, r := range content.Records {
				source := store.Source{URL: u.String(), Syntax: r.Syntax, Credit: r.Credit}
				err = errors.Join(err, yield(store.Record{ID: r.ID(u), Types: append([]string{}, r.Types...), Data: json.RawMessage(r.Data), Source: source}))
			}
			return err
		})
	})
}

func (c *extractCommand) each(p *profile.Profile, u weburl.URL, print func(facts.Content, facts.Settings) error) error {
	for _, file := range c.Files {
		content, settings, err := readSaved(p, u, file)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		for _, problem := range content.Notes.Problems {
			say("%s: %s", file, problem)
		}
		for _, rule := range content.Unmatched {
			say("%s: the rule %q matches nothing", file, rule)
		}
		if unpriced := content.Unpriced; len(unpriced) > 0 {
			say("%s: left out %s with words for a price, such as %q", file, count(len(unpriced), "offer"), source(unpriced[0]).Text)
		}
		if len(content.Notes.Dropped) > 0 {
			say("%s: the profile's filter dropped %s", file, byCount(content.Notes.Dropped))
		}
		switch {
		case c.Offers && len(content.Offers) > 0:
		case len(content.Records) == 0 && len(content.Offers) > 0:
			say("%s: no records, but its text gives %s: see --offers", file, count(len(content.Offers), "offer"))
		case len(content.Records) == 0:
			say("%s: no records", file)
		case c.Offers:
			say("%s: no offers in %s", file, count(len(content.Records), "record"))
		}
		if err := print(content, settings); err != nil {
			return err
		}
	}
	return nil
}

// fileFormats are read as a provider's file, unless the site's entry maps them.
var fileFormats = map[string]string{".csv": "csv", ".tsv": "csv", ".jsonld": "json-ld", ".json": "json-ld"}

func readSaved(p *profile.Profile, u weburl.URL, file string) (facts.Content, facts.Settings, error) {
	name := file
	if file == "-" {
		name, _, _ = strings.Cut(u.String(), "?") // standard input has no name of its own
	}
	site, extension := p.IndexSites().For(u).On(time.Now()), strings.ToLower(filepath.Ext(name))
	if start, _ := site.InterfaceURL(); (site.Interface == nil || start.Path() != u.Path()) && fileFormats[extension] == "" {
		site.Interface = nil
	} else if site.Interface == nil {
		site.Interface = &mapping.Interface{URL: u.String(), Format: fileFormats[extension]}
	}
	capture := document.Capture{URL: u, Kind: frontier.HTMLPage, Now: time.Now(), Seed: true}
	if site.Interface != nil {
		capture.Kind = frontier.Interface
	}
	body, err := readInput(file, document.Limit(frontier.Item{Kind: capture.Kind}, nil))
	if err != nil {
		return facts.Content{}, facts.Settings{}, err
	}
	capture.Body = document.File(body)
	extractor := document.NewExtractor(p, site)
	x := extractor.Extract(capture)
	return x.Content, extractor.Settings, x.Err
}
