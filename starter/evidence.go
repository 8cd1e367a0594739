package main

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/moby/sys/atomicwriter"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/evidence"
	"github.com/galateo-crawler/galateo/internal/output"
)

type evidenceCommand struct {
	ID   string   `arg:"" help:"The offer's ID."`
	At   endOfDay `placeholder:"DATE" help:"Only the version that stood at the end of this day (UTC), or at this time."`
	WARC string   `name:"warc" placeholder:"FILE" help:"Also write the kept pages to this file, compressed if its name ends in .gz."`
}

func (*evidenceCommand) Help() string {
	return "Example:\n\n  starter evidence 3f2a9c0d41b7e8a65c10 --at 2027-03-01 --warc proof.warc.gz"
}

// endOfDay is a pastTime in which a date stands for its last moment.
type endOfDay struct{ pastTime }

// UnmarshalText implements encoding.TextUnmarshaler.
func (e *endOfDay) UnmarshalText(text []byte) error {
	if day, err := time.Parse(time.DateOnly, string(text)); err == nil {
		e.time = day.AddDate(0, 0, 1).Add(-time.Nanosecond)
		return nil
	}
	return e.pastTime.UnmarshalText(text)
}

var evidenceColumns = []output.Column[evidence.Version]{
	{Name: "fetched_at", Value: func(v evidence.Version) string { return output.Time(v.FetchedAt) }},
	{Name: "price", Value: func(v evidence.Version) string { return v.Price }},
	{Name: "currency", Value: func(v evidence.Version) string { return v.Currency }},
	{Name: "excerpt", Value: func(v evidence.Version) string { return v.Excerpt }},
	{Name: "status", Value: func(v evidence.Version) string { return jsonCell(v.Status, v.Status == 0) }},
	{Name: "url", Value: func(v evidence.Version) string { return v.URL }},
	{Name: "sha256", Value: func(v evidence.Version) string { return v.SHA256 }},
	{Name: "rendered", Wide: true, Value: func(v evidence.Version) string { return strconv.FormatBool(v.Rendered) }},
	{Name: "page_kept", Wide: true, Value: func(v evidence.Version) string { return strconv.FormatBool(v.PageKept) }},
}

func (c *evidenceCommand) Run(s *session) error {
	if err := s.open(false); err != nil {
		return err
	}
	versions, err := s.store.Evidence.Versions(s.ctx, c.ID)
	if err != nil {
		return err
	}
	if at := c.At.time; !at.IsZero() {
		if versions = evidence.At(versions, at); len(versions) == 0 {
			return fmt.Errorf("offer %s had not been read by %s", c.ID, output.Time(at))
		}
	}
	if slices.ContainsFunc(versions, func(v evidence.Version) bool { return v.SHA256 == "" }) {
		say("A version without status and sha256 was stored before evidence was kept.")
	}
	if err := printList(s, evidenceColumns, versions); err != nil || c.WARC == "" {
		return err
	}
	var archive bytes.Buffer
	pages, err := app.ExportWARC(s.ctx, s.store, c.ID, versions, &archive, strings.HasSuffix(c.WARC, ".gz"))
	if err == nil && pages == 0 {
		err = errors.New("--warc: no page behind this is kept; that takes `[evidence] pages = true` when it is read, and ends with evidence.retention")
	}
	if err == nil {
		err = atomicwriter.WriteFile(c.WARC, archive.Bytes(), 0o600)
	}
	if err == nil {
		say("Wrote %s to %s.", count(pages, "page"), c.WARC)
	}
	return err
}
