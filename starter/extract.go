package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/crawl"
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
		return printAll(s, offerColumns, func(yield func(store.Offer) error) error {
			return c.each(p, u, func(reading crawl.Reading) (err error) {
				for _, o := range reading.Offers {
					err = errors.Join(err, yield(store.UnsavedOffer(o, u, time.Now())))
				}
				return err
			})
		})
	}
	return printAll(s, recordColumns, func(yield func(store.Record) error) error {
		return c.each(p, u, func(reading crawl.Reading) (err error) {
			for _, r := range reading.Records {
				source := store.Source{URL: u.String(), Syntax: r.Syntax, Credit: r.Credit}
				err = errors.Join(err, yield(store.Record{ID: r.ID(u), Types: append([]string{}, r.Types...), Data: json.RawMessage(r.Data), Source: source}))
			}
			return err
		})
	})
}

func (c *extractCommand) each(p *profile.Profile, u weburl.URL, print func(crawl.Reading) error) error {
	for _, file := range c.Files {
		reading, err := readSaved(p, u, file)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		for _, problem := range reading.Notes.Problems {
			say("%s: %s", file, problem)
		}
		for _, rule := range reading.Unmatched {
			say("%s: the rule %q matches nothing", file, rule)
		}
		if unpriced := reading.Unpriced; len(unpriced) > 0 {
			say("%s: left out %s with words for a price, such as %q", file, count(len(unpriced), "offer"), source(unpriced[0]).Text)
		}
		if len(reading.Notes.Dropped) > 0 {
			say("%s: the profile's filter dropped %s", file, byCount(reading.Notes.Dropped))
		}
		if len(reading.Records) == 0 {
			say("%s: no records", file)
		} else if c.Offers && len(reading.Offers) == 0 {
			say("%s: no offers in %s", file, count(len(reading.Records), "record"))
		}
		if err := print(reading); err != nil {
			return err
		}
	}
	return nil
}

// fileFormats are read as a provider's file, unless the site's entry maps them.
var fileFormats = map[string]string{".csv": "csv", ".tsv": "csv", ".jsonld": "json-ld", ".json": "json-ld"}

func readSaved(p *profile.Profile, u weburl.URL, file string) (crawl.Reading, error) {
	name := file
	if file == "-" {
		name, _, _ = strings.Cut(u.String(), "?") // standard input has no name of its own
	}
	site, extension := p.IndexSites().For(u), strings.ToLower(filepath.Ext(name))
	if start, _ := site.InterfaceURL(); start != u && fileFormats[extension] == "" {
		site.Interface = nil
	} else if site.Interface == nil {
		site.Interface = &mapping.Interface{URL: u.String(), Format: fileFormats[extension]}
	}
	limit := crawl.MaxPageSize
	if site.Interface != nil {
		limit = crawl.MaxFeedSize
	}
	body, err := readInput(file, limit)
	if err == nil && len(body) > limit {
		err = fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	}
	if err != nil {
		return crawl.Reading{}, err
	}
	recipe, document := crawl.NewRecipe(p, site), crawl.Document{URL: u, Body: body, Now: time.Now()}
	if site.Interface != nil {
		reading, _, err := recipe.Interface(document)
		return reading, err
	}
	return recipe.HTML(document, document.Markup(false))
}
