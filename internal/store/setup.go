package store

import (
	"context"
	"errors"

	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/schedule"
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
	schedule.Request
}

// SetupNews is what a Setup did.
type SetupNews struct {
	schedule.News
	// Before is the profile that was replaced, if one was.
	Before *profile.Profile
}

// ApplyProfile is SetUp for a profile alone.
func (s Settings) ApplyProfile(ctx context.Context, p profile.Profile, rename bool) error {
	_, err := s.SetUp(ctx, Setup{Profile: &p, Rename: rename})
	return err
}

// SetUp carries out all of a Setup, or none.
func (s Settings) SetUp(ctx context.Context, setup Setup) (news SetupNews, err error) {
	ids := make([]string, len(setup.Schedules))
	for i, own := range setup.Schedules {
		ids[i] = own.ID
	}
	err = s.write(ctx, func(t *tx) {
		lockSettings(t)
		change := schedule.Change{Request: setup.Request, OptedOut: optedOutIn(t), Now: t.now()}
		if change.Before = applyProfile(t, setup); change.Before != nil {
			change.After = setup.Profile
		}
		change.Stored = loadSchedules(t, `WHERE site <> '' OR id IN (?) ORDER BY id FOR UPDATE`, ids)
		changed, said := change.Apply()
		for _, each := range changed {
			saveSchedule(t, each)
		}
		news = SetupNews{said, change.Before}
	})
	return news, err
}

// applyProfile returns the profile that it has replaced, if any.
func applyProfile(t *tx, setup Setup) *profile.Profile {
	if setup.Profile == nil {
		return nil
	}
	p, old, oldText := setup.Profile, profileInForce(t), setting(t, "profile")
	text, err := p.TOML()
	if t.fail(err); oldText == string(text) {
		return nil
	}
	if setup.OnlyFirst && oldText != "" {
		t.fail(ErrOtherProfile)
	}
	if !setup.Rename {
		t.fail(p.Bot.KeepsName(old.Bot))
	}
	setSetting(t, "profile", string(text))
	setSetting(t, "profile_revision", newID())
	setSetting(t, "max_age", maxAge(*p))
	followWebhooks(t, p)
	t.exec(`UPDATE hosts SET version = version + 1 WHERE host IN (SELECT host FROM host_crawls WHERE NOT done)`)
	return old
}

// optedOutIn loads each host's opt-outs once.
func optedOutIn(t *tx) func(weburl.URL) bool {
	optOuts := map[string]politeness.OptOuts{}
	return func(u weburl.URL) bool {
		if _, loaded := optOuts[u.Host()]; !loaded {
			optOuts[u.Host()] = optOutsOf(t, u.Host())
		}
		_, covered := optOuts[u.Host()].Covering(u)
		return covered
	}
}
