package store

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// ErrOtherProfile refuses to replace the profile in force.
var ErrOtherProfile = errors.New("another profile is in force")

// Setup is what a command changes about the profile and the schedules. It is
// one step, so that no worker runs a schedule that is half set up.
type Setup struct {
	// Profile, if set, is put in force, for running crawls too.
	Profile *profile.Profile
	// Rename allows another token once the token is not the default.
	Rename bool
	// OnlyFirst fails with ErrOtherProfile if a different profile has been applied.
	OnlyFirst bool
	// Schedules replace those with their IDs.
	Schedules []Schedule
	// KeepSpecs makes Schedules only fill in: one that exists gains nothing
	// but access to private addresses, and the pace for them.
	KeepSpecs bool
	// Reading are the seeds of a crawl that is about to begin. For a site whose
	// seeds are all among them, it stands in for a run that is due.
	Reading []weburl.URL
}

// ScheduleNews is what a Setup did to the schedules.
type ScheduleNews struct {
	// Saved are the Setup's own, in order; an opted-out one is cancelled.
	Saved []Schedule
	// Added and Ended are the others, which followed the profile.
	Added, Ended []Schedule
	// Before is the profile that was replaced, if one was.
	Before *profile.Profile
}

// ApplyProfile is SetUp for a profile alone.
func (s Settings) ApplyProfile(ctx context.Context, p profile.Profile, rename bool) error {
	_, err := s.SetUp(ctx, Setup{Profile: &p, Rename: rename})
	return err
}

// SetUp carries out all of a Setup, or none.
func (s Settings) SetUp(ctx context.Context, setup Setup) (news ScheduleNews, err error) {
	err = s.write(ctx, func(t *tx) {
		lockSettings(t)
		news = ScheduleNews{}
		if setup.Profile != nil {
			news = applyProfile(t, setup)
		}
		own := map[string]bool{}
		for _, schedule := range setup.Schedules {
			if old := loadSchedules(t, "WHERE id = ? AND NOT cancelled", schedule.ID); setup.KeepSpecs && len(old) > 0 {
				if schedule.AllowPrivate && !old[0].AllowPrivate {
					old[0].AllowPrivate, old[0].Pace = true, schedule.Pace
				}
				schedule = old[0]
			}
			news.Saved, own[schedule.ID] = append(news.Saved, saveSchedule(t, schedule)), true
		}
		isOwn := func(s Schedule) bool { return own[s.ID] }
		news.Added, news.Ended = slices.DeleteFunc(news.Added, isOwn), slices.DeleteFunc(news.Ended, isOwn)
		countAsRun(t, setup.Reading)
	})
	return news, err
}

func applyProfile(t *tx, setup Setup) ScheduleNews {
	p, old, oldText := setup.Profile, profileInForce(t), setting(t, "profile")
	text, err := p.TOML()
	switch {
	case err != nil:
		t.fail(err)
	case oldText == string(text):
	case setup.OnlyFirst && oldText != "":
		t.fail(ErrOtherProfile)
	case old.Bot.Token != profile.DefaultToken && old.Bot.Token != p.Bot.Token && !setup.Rename:
		t.fail(&RenameError{old.Bot.Token, p.Bot.Token})
	default:
		setSetting(t, "profile", string(text))
		setSetting(t, "profile_revision", newID())
		setSetting(t, "max_age", maxAge(*p))
		t.exec(`UPDATE hosts SET version = version + 1 WHERE host IN (SELECT host FROM host_crawls WHERE NOT done)`)
		return followSites(t, old, p)
	}
	return ScheduleNews{}
}

// followSites brings the sites' schedules from one profile to the next.
func followSites(t *tx, old, p *profile.Profile) (news ScheduleNews) {
	news.Before = old
	before, after, scheduled := sitesByName(old), sitesByName(p), map[string]bool{}
	for _, schedule := range liveSchedules(t) {
		if schedule.Site == "" {
			continue
		}
		scheduled[schedule.Site] = true
		site, kept := after[schedule.Site], schedule
		kept.Seeds = site.URLs()
		if site.Every > 0 {
			kept.Every = site.Every.Std()
		} else if before[schedule.Site].Every > 0 {
			kept.Seeds = nil
		}
		if saveSchedule(t, kept).Cancelled {
			news.Ended = append(news.Ended, schedule)
		}
	}
	for _, site := range p.Routines() {
		// An unchanged entry lacks its schedule only because someone cancelled it.
		if site.Every == 0 || scheduled[site.Name] || sameEntry(site, before[site.Name]) {
			continue
		}
		if added := saveSchedule(t, ScheduleOfSite(site, frontier.Spec{}, site.Every.Std())); !added.Cancelled {
			news.Added = append(news.Added, added)
		}
	}
	return news
}

func sitesByName(p *profile.Profile) map[string]profile.Site {
	sites := make(map[string]profile.Site, len(p.Sites))
	for _, site := range p.Routines() {
		sites[site.Name] = site
	}
	return sites
}

func sameEntry(a, b profile.Site) bool {
	text := func(site profile.Site) []byte {
		written, _ := (&profile.Profile{Sites: []profile.Site{site}}).TOML() // its whole profile has been written before
		return written
	}
	return bytes.Equal(text(a), text(b))
}

func countAsRun(t *tx, seeds []weburl.URL) {
	if len(seeds) == 0 {
		return
	}
	schedules := loadSchedules(t, "WHERE site <> '' AND NOT cancelled AND last_run + every <= ?", t.now())
	if len(schedules) == 0 {
		return
	}
	reading := make(map[weburl.URL]bool, len(seeds))
	for _, seed := range seeds {
		reading[seed] = true
	}
	for _, schedule := range schedules {
		if !slices.ContainsFunc(schedule.Seeds, func(seed weburl.URL) bool { return !reading[seed] }) {
			t.exec(`UPDATE schedules SET last_run = ? WHERE id = ?`, t.now(), schedule.ID)
		}
	}
}
