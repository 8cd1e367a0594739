package politeness

import (
	"fmt"
	"time"

	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/reservation"
	"github.com/galateo-crawler/galateo/internal/robots"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// RuleLife is how long a rule file serves within one crawl.
const RuleLife = 6 * time.Hour

// RuleFile is an origin's robots.txt or tdmrep.json.
type RuleFile struct {
	Origin string
	Host   string
	Kind   frontier.Kind
	// Body is that of the last answer that could be read; empty if there is no file.
	Body  []byte
	Delay time.Duration
	// Failure says why the last answer could not, which closes the origin.
	Failure   string
	CheckedAt time.Time
	// HopURL is where a request that was redirected at HopAt goes on.
	HopURL weburl.URL
	Hops   int
	HopAt  time.Time
	// Unapplied says that the body has changed, and stored pages are still to be
	// judged by it.
	Unapplied bool
}

// Bot returns the bot as reservations name it.
func Bot(p *profile.Profile) reservation.Bot {
	return reservation.Bot{Token: p.Bot.Token, Purposes: p.Bot.Purposes}
}

// Rules are an origin's rule files, as far as they are read.
type Rules struct {
	Bot    reservation.Bot
	Robots *robots.Rules
	TDM    *reservation.File
}

// Add reads one of the files.
func (r *Rules) Add(file RuleFile) {
	if file.Kind == frontier.Robots {
		r.Robots = robots.Parse(file.Body, r.Bot.Token)
	} else {
		r.TDM = reservation.ParseFile(file.Body)
	}
}

// Refusal says why the files forbid a request for u.
func (r *Rules) Refusal(u weburl.URL) Refusal {
	if r.Robots != nil {
		if verdict := r.Robots.Check(u); !verdict.Allowed {
			return Refusal{reason.Disallowed, fmt.Sprintf("line %d: %s", verdict.Line, verdict.Rule)}
		}
		if verdict := reservation.JudgeRobots(r.Robots, u, r.Bot); verdict.Reserved {
			return Reserved(verdict)
		}
	}
	if r.TDM != nil {
		return Reserved(r.TDM.Judge(u))
	}
	return Refusal{}
}

// Reserved returns the refusal that a reservation makes, if there is one.
func Reserved(verdict reservation.Verdict) Refusal {
	if !verdict.Reserved {
		return Refusal{}
	}
	refusal := Refusal{reason.Reason(verdict.Kind), verdict.Detail}
	if verdict.Policy != "" {
		refusal.Detail += "; policy " + verdict.Policy
	}
	return refusal
}

// Forbidden says why a response's data may not be used. Sitemaps are marked
// noindex as a matter of course, and have no data.
func Forbidden(verdict reservation.Verdict, kind frontier.Kind) Refusal {
	if !verdict.Reserved && verdict.NoIndex && kind != frontier.Sitemap {
		return Refusal{reason.NoIndex, verdict.Detail}
	}
	return Reserved(verdict)
}
