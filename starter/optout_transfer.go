package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// registerEntry is an opt-out as it is listed, exported and imported.
type registerEntry struct {
	ID     string    `json:"id"`
	Target string    `json:"target"`
	By     string    `json:"by"`
	Reason string    `json:"reason"`
	How    string    `json:"how"`
	At     time.Time `json:"at"`
}

func printRegister(s *session, search string) error {
	optOuts, err := app.FindOptOuts(s.ctx, s.store, search)
	if err != nil {
		return err
	}
	entries := make([]registerEntry, len(optOuts))
	for i, o := range optOuts {
		entries[i] = registerEntry{o.ID, o.Target.String(), o.By, o.Reason, o.How, o.At}
	}
	return printList(s, optOutColumns, entries)
}

type optOutExportCommand struct{}

func (*optOutExportCommand) Run(s *session) error {
	if s.format != "" && s.format != output.JSONLines {
		return usageError("an export is JSON Lines; `starter optout list` prints other formats")
	}
	// Unlike a listing it fails without a store, so that no backup comes out empty.
	if err := s.open(false); err != nil {
		return err
	}
	s.format = output.JSONLines
	return printRegister(s, "")
}

type optOutImportCommand struct {
	File string `arg:"" help:"From 'optout export'; - for standard input."`
	initFlag
}

func (c *optOutImportCommand) Run(s *session) error {
	file, err := openInput(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	var entries []politeness.OptOut
	bad, lines := 0, bufio.NewScanner(asText(file))
	lines.Buffer(nil, 1<<20)
	for number := 1; lines.Scan(); number++ {
		if line := strings.TrimSpace(lines.Text()); line != "" {
			if entry, err := readEntry(line); err != nil {
				bad++
				say("%s, line %d: %v", c.File, number, err)
			} else {
				entries = append(entries, entry)
			}
		}
	}
	if lines.Err() == nil && len(entries)+bad == 0 {
		return errors.New("nothing is imported: the file holds no entries. Unless the register was empty, its export failed")
	}
	if err := errors.Join(lines.Err(), c.open(s)); err != nil {
		return err
	}
	recorded, err := app.OptOut(s.ctx, s.store, entries...)
	if err != nil {
		return err
	}
	say("Added %s to %s; %d were there already.", count(len(recorded.Added), "opt-out"), s.store.Name(), len(entries)-len(recorded.Added))
	sayIfNotErased(recorded.Erased)
	if bad > 0 {
		return fmt.Errorf("%s of %s could not be imported", count(bad, "line"), c.File)
	}
	return nil
}

// readEntry is strict, since a misread opt-out cannot be undone.
func readEntry(line string) (politeness.OptOut, error) {
	var e registerEntry
	decoder := json.NewDecoder(strings.NewReader(line))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&e)
	if err == nil && decoder.More() {
		err = errors.New("more follows the first entry")
	}
	if err != nil {
		return politeness.OptOut{}, fmt.Errorf("not an entry as `starter optout export` writes it: %w", err)
	}
	target, err := weburl.ParseTarget(e.Target)
	if e.ID == "" || target.String() != e.Target {
		target, err = weburl.PastedTarget(e.Target) // written by hand; an export's target stays to the letter
	}
	if name, path, _ := strings.Cut(e.Target, "/"); err != nil && e.How == "signal" {
		// A signal may name any host that was crawled, even a bare word or a public suffix.
		if target.Host, err = weburl.ParseHost(name); err == nil {
			target.Path, err = weburl.ParsePath("/" + path)
		}
	}
	if err != nil {
		return politeness.OptOut{}, fmt.Errorf("target %q: %w", e.Target, err)
	}
	// The same file imported twice adds nothing, with or without IDs.
	id := cmp.Or(e.ID, digest.Of(target.String(), e.By, e.Reason))
	return politeness.OptOut{ID: id, Target: target, By: cmp.Or(e.By, "not named"), Reason: cmp.Or(e.Reason, "not given"), How: cmp.Or(e.How, "import"), At: e.At}, nil
}
