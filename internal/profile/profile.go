// Package profile holds a bot's identity and policy, read from one TOML file.
package profile

import (
	"net/netip"
	"slices"
	"time"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

// DefaultToken names a bot whose operator has not chosen a name.
const DefaultToken = "GalateoBot"

// MinPublicPace is the shortest pause for a public address, whatever the
// profile says: no setting may turn pacing off.
const MinPublicPace = time.Second

// Profile is everything an operator decides about a bot.
type Profile struct {
	Bot      Bot      `toml:"bot"`
	Conduct  Conduct  `toml:"conduct"`
	Collect  Collect  `toml:"collect"`
	Offers   Offers   `toml:"offers"`
	Log      Log      `toml:"log"`
	Feed     Feed     `toml:"feed"`
	Evidence Evidence `toml:"evidence"`
	Signing  Signing  `toml:"signing"`
	Network  Network  `toml:"network"`
	Sites    []Site   `toml:"site,omitempty"`

	Webhooks []Webhook `toml:"webhook,omitempty"`

	frozenIndex func() SiteIndex
}

// Bot is how the crawler presents itself.
type Bot struct {
	Token       string   `toml:"token"`
	Version     string   `toml:"version"`
	InfoURL     string   `toml:"info_url"`
	UserAgent   string   `toml:"user_agent"`
	Operator    string   `toml:"operator"`
	Contact     string   `toml:"contact"`
	LegalNotice string   `toml:"legal_notice"`
	Purposes    []string `toml:"purposes"`
	// About says why the bot runs, by language code, for its public page.
	About map[string]string `toml:"about,omitempty"`
}

// OnThrottle is the answer to a 429 or 503.
type OnThrottle string

// The two answers.
const (
	Retry OnThrottle = "retry"
	Stop  OnThrottle = "stop"
)

// Conduct is how hard the crawler may lean on a host.
type Conduct struct {
	Pace       Duration   `toml:"pace"`
	OnThrottle OnThrottle `toml:"on_throttle"`
	Retries    int        `toml:"retries"`
	MaxWait    Duration   `toml:"max_wait"`
	Cooldown   Duration   `toml:"cooldown"`
}

// PersonalData says what happens to people in markup.
type PersonalData string

// The two choices.
const (
	Drop PersonalData = "drop"
	Keep PersonalData = "keep"
)

// Collect is what is read and kept.
type Collect struct {
	Types        []string     `toml:"types"`
	PersonalData PersonalData `toml:"personal_data"`
	OffersOnly   bool         `toml:"offers_only"`
	Depth        int          `toml:"depth"`
	MaxPages     int          `toml:"max_pages"`
	Exclude      []string     `toml:"exclude"`
	// DropParameters are dropped from discovered URLs, besides weburl.DefaultDropParameters.
	DropParameters []string `toml:"drop_parameters,omitempty"`
}

// Offers is when a price may be shown.
type Offers struct {
	MaxJumpPercent int      `toml:"max_jump_percent"`
	MaxAge         Duration `toml:"max_age"`
}

// Log is how long requests stay on record.
type Log struct {
	Retention Duration `toml:"retention"`
}

// Feed is how long changes stay in the feed. Zero keeps them for good.
type Feed struct {
	Retention Duration `toml:"retention"`
}

// Evidence says whether whole pages are kept, and for how long.
type Evidence struct {
	Pages     bool     `toml:"pages"`
	Retention Duration `toml:"retention"`
}

// SignatureForm is the spelling of the Signature-Agent header.
type SignatureForm string

// The forms that verifiers expect.
const (
	CloudflareForm   SignatureForm = "cloudflare"
	WorkingGroupForm SignatureForm = "ietf"
)

// Signing turns on Web Bot Auth once AgentURL is set.
type Signing struct {
	AgentURL string        `toml:"agent_url"`
	Form     SignatureForm `toml:"form"`
}

// Network is where requests leave from.
type Network struct {
	SourceAddresses []netip.Addr `toml:"source_addresses"`
	Proxy           string       `toml:"proxy"`
	// PublishedAddresses are addresses or prefixes as sites see them, which
	// behind NAT differ from SourceAddresses.
	PublishedAddresses []string `toml:"published_addresses"`
}

// Default returns the profile of a bot that has none.
func Default() Profile {
	return Profile{
		Bot: Bot{Token: DefaultToken, Version: "1.0"},
		Conduct: Conduct{
			Pace:       Duration(2 * time.Second),
			OnThrottle: Retry,
			Retries:    3,
			MaxWait:    Duration(5 * time.Minute),
			Cooldown:   Duration(time.Hour),
		},
		Collect:  Collect{PersonalData: Drop, Depth: 3, MaxPages: 500, Exclude: slices.Clone(weburl.DefaultExclude)},
		Offers:   Offers{MaxJumpPercent: 20, MaxAge: Duration(7 * day)},
		Log:      Log{Retention: Duration(90 * day)},
		Evidence: Evidence{Retention: Duration(90 * day)},
		Signing:  Signing{Form: CloudflareForm},
	}
}

// Agent returns the User-Agent header.
func (b Bot) Agent() string {
	switch {
	case b.UserAgent != "":
		return b.UserAgent
	case b.InfoURL != "":
		return b.Token + "/" + b.Version + " (+" + b.InfoURL + ")"
	}
	return b.Token + "/" + b.Version
}

// MayReachPublic reports whether the bot may talk to public addresses. A name
// of one's own needs someone who answers for it.
func (b Bot) MayReachPublic() bool {
	return b.Token == DefaultToken || b.Contact != ""
}

// PublicPace returns the shortest pause that a public host ever sees.
func (c Conduct) PublicPace() time.Duration {
	return max(c.Pace.Std(), MinPublicPace)
}
