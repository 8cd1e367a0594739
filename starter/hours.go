package main

import (
	"fmt"
	"strconv"
	"time"

	"github.com/galateo-crawler/galateo/internal/hours"
	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/store"
)

type hoursCommand struct {
	IDs  []string `arg:"" optional:"" name:"id" help:"Only the entities with these IDs."`
	Date dateFlag `placeholder:"DATE" help:"The first day, as 2027-07-05. Default: today, where each place is."`
	Days int      `default:"1" placeholder:"N" help:"How many days, up to 731."`
	Host hostName `placeholder:"HOST" help:"Only this host."`
	Type []string `placeholder:"TYPE" help:"Only this schema.org type and its subtypes."`
}

func (*hoursCommand) Help() string {
	return "A day whose hours are unknown has no line. What could not be read is named on standard error.\n\n" +
		"Example:\n\n  starter hours --type AmusementPark --date 2027-07-05 --days 7"
}

// dateFlag is a flag that takes a date.
type dateFlag struct{ day time.Time }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *dateFlag) UnmarshalText(text []byte) (err error) {
	if d.day, err = time.Parse(time.DateOnly, string(text)); err != nil {
		return fmt.Errorf("%q is not a date: write it like 2027-07-05", text)
	}
	return nil
}

var hoursColumns = []output.Column[store.Hours]{
	{Name: "entity", Wide: true, Value: func(h store.Hours) string { return h.Entity }},
	{Name: "name", Room: 24, Value: func(h store.Hours) string { return h.Name }},
	{Name: "date", Value: func(h store.Hours) string { return h.Date }},
	{Name: "open", Room: 5, Value: func(h store.Hours) string { return strconv.FormatBool(h.Open) }},
	{Name: "opens", Value: func(h store.Hours) string { return h.Opens }},
	{Name: "closes", Value: func(h store.Hours) string { return h.Closes }},
	{Name: "time_zone", Value: func(h store.Hours) string { return h.TimeZone }},
	{Name: "source", Value: func(h store.Hours) string { return h.Source.URL }},
	{Name: "credit", Wide: true, Value: func(h store.Hours) string { return h.Source.Credit }},
	{Name: "checked_at", Wide: true, Value: func(h store.Hours) string { return output.Time(h.Source.CheckedAt) }},
}

func (c *hoursCommand) Run(s *session) error {
	if c.Days < 1 || c.Days > hours.MaxDays {
		return usageError("--days must be from 1 to %d", hours.MaxDays)
	}
	filter := store.EntityFilter{Filter: store.Filter{Host: string(c.Host), Types: c.Type}, IDs: c.IDs}
	return s.reading(func() error {
		err := printAll(s, hoursColumns, func(yield func(store.Hours) error) error {
			return s.store.Entities.Hours(s.ctx, filter, c.Date.day, c.Days, yield)
		})
		if err != nil {
			return err
		}
		return s.store.Entities.UnreadHours(s.ctx, filter, func(u store.UnreadHours) error {
			say("%s", describeUnread(u))
			return nil
		})
	})
}

func describeUnread(u store.UnreadHours) string {
	return fmt.Sprintf("These hours of %s cannot be read, or not all of them: %s (%s)", u.Name, u.Text, u.URL)
}
