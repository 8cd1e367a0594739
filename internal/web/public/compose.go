package public

import (
	"fmt"
	"math"
	"net/mail"
	"net/url"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/botauth"
	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// composer decides which sentences are true of a profile.
type composer struct {
	words
	profile.Profile
	lang string
	keys *botauth.Keyring
	// served is set for the handler's page, which can link to its neighbours.
	served bool
}

func compose(p profile.Profile, keys *botauth.Keyring, lang string, served bool) (page, error) {
	if translations[lang] == nil {
		return page{}, fmt.Errorf("language %q is not one of %q", lang, languages)
	}
	c := composer{translations[lang], p, lang, keys, served}
	identity, err := c.identity()
	if err != nil {
		return page{}, err
	}
	result := page{Lang: lang, Title: p.Bot.Token, Lead: c.lead()}
	for _, s := range []section{
		{ID: "identity", Blocks: identity},
		{ID: "conduct", Blocks: c.conduct()},
		{ID: "collect", Blocks: c.collect()},
		{ID: "stop", Blocks: c.stop()},
		{ID: "contact", Blocks: c.contact()},
	} {
		if s.Heading = c.words[s.ID+"_heading"]; len(s.Blocks) > 0 {
			result.Sections = append(result.Sections, s)
		}
	}
	if served {
		for _, other := range languages {
			result.Languages = append(result.Languages, languageChoice{other, translations[other]["language"]})
		}
	}
	return result, nil
}

func (c composer) paragraph(key string, values ...line) block {
	return block{Paragraph: c.say(key, values...)}
}

func (c composer) lead() []line {
	lead := []line{c.say("lead", text(c.Bot.Token))}
	if operator := strings.TrimSpace(c.Bot.Operator); operator != "" {
		lead[0] = c.say("lead_operator", text(c.Bot.Token), text(operator))
	}
	for _, lang := range slices.Concat([]string{c.lang}, languages) {
		if about := strings.TrimSpace(c.Bot.About[lang]); about != "" {
			if lang == c.lang {
				return append(lead, text(about))
			}
			return append(lead, line{{Text: about, Lang: lang}})
		}
	}
	return lead
}

func (c composer) identity() ([]block, error) {
	prefixes, err := c.Network.PublishedPrefixes()
	if err != nil {
		return nil, err
	}
	// A copy on another site knows of the worker only through the agent URL.
	var agent string
	if c.Signing.AgentURL != "" {
		origin, err := botauth.AgentOrigin(c.Signing)
		if err != nil {
			return nil, err
		}
		agent = origin.String()
	}

	blocks := []block{c.paragraph("user_agent"), {Code: c.Bot.Agent()}}
	if len(prefixes) > 0 {
		var addresses []string
		for _, prefix := range prefixes {
			if prefix.IsSingleIP() {
				addresses = append(addresses, prefix.Addr().String())
			} else {
				addresses = append(addresses, prefix.String())
			}
		}
		blocks = append(blocks, c.paragraph("addresses"), block{Code: strings.Join(addresses, "\n")})
		if c.served {
			blocks = append(blocks, c.paragraph("address_list", link(addressesPath, addressesPath)))
		} else if agent != "" {
			blocks = append(blocks, c.paragraph("address_list", link(addressesPath, agent+addressesPath)))
		}
	}
	if agent != "" {
		directory := agent + botauth.DirectoryPath
		blocks = append(blocks, c.paragraph("signing", link(directory, directory)))
		blocks = append(blocks, c.thumbprints()...)
	}
	return blocks, nil
}

func (c composer) thumbprints() []block {
	if c.keys == nil {
		return nil
	}
	var list []line
	for _, key := range c.keys.List() {
		if key.State != botauth.Retired {
			list = append(list, c.say("key_"+string(key.State), code(key.Thumbprint)))
		}
	}
	return []block{c.paragraph("thumbprints"), {List: list}}
}

func (c composer) conduct() []block {
	usage := c.say("usage")
	if len(c.Bot.Purposes) > 0 {
		usage = c.say("usage_purposes")
	}
	cooldown := c.duration(c.Conduct.Cooldown.Std())
	throttle := c.say("throttle_stop", cooldown)
	if c.Conduct.OnThrottle == profile.Retry && c.Conduct.Retries > 0 {
		throttle = c.say("throttle_retry", c.count("time", int64(c.Conduct.Retries)), c.duration(c.Conduct.MaxWait.Std()), cooldown)
	}
	scripts := c.say("scripts_rarely") // --render needs no entry in the profile
	if c.Renders() {
		scripts = c.say("scripts")
	}
	getOnly := c.say("get_only")
	if slices.ContainsFunc(c.Sites, profile.Site.SendsKey) {
		getOnly = slices.Concat(getOnly, text(" "), c.say("key"))
	}
	return []block{{List: []line{
		c.say("robots"),
		c.say("pace", c.duration(c.Conduct.PublicPace())),
		throttle,
		c.say("never_evade", cooldown),
		c.say("reservations"),
		usage,
		getOnly,
		slices.Concat(scripts, text(" "), c.say("scripts_how")),
		c.say("revisits"),
		c.say("log", c.duration(c.Log.Retention.Std())),
	}}}
}

func (c composer) collect() []block {
	list := []line{c.scope()}
	if slices.ContainsFunc(c.Sites, func(s profile.Site) bool { return len(s.Rules) > 0 }) {
		list = append(list, c.say("rules"))
	}
	if slices.ContainsFunc(c.Sites, func(s profile.Site) bool { return s.Interface != nil }) {
		list = append(list, c.say("interfaces"))
	}
	copies := c.say("pages_not_kept")
	if c.Evidence.Pages {
		copies = c.say("pages_kept", c.duration(c.Evidence.Retention.Std()))
	}
	list = append(list, c.say("personal_"+string(c.Collect.PersonalData)), c.say("sources"), copies, c.say("withdrawal"))
	var purposes []line
	for _, purpose := range slices.Compact(slices.Sorted(slices.Values(c.Bot.Purposes))) {
		purposes = append(purposes, c.say("purpose_"+purpose))
	}
	if len(purposes) > 0 {
		list = append(list, c.say("purposes", c.series(purposes)))
	}
	return []block{{List: list}}
}

// scope names the most that is kept from any site, since a site's entry may
// list types of its own.
func (c composer) scope() line {
	if c.Collect.OffersOnly {
		return c.say("offers_only")
	}
	if len(c.Collect.Types) == 0 {
		return c.say("all_types")
	}
	names := slices.Clone(c.Collect.Types)
	for _, site := range c.Sites {
		if site.Types != nil && len(site.Types) == 0 {
			return c.say("all_types")
		}
		names = append(names, site.Types...)
	}
	slices.Sort(names)
	var types []line
	for _, name := range slices.Compact(names) {
		types = append(types, code(name))
	}
	return c.say("types", c.series(types))
}

func (c composer) stop() []block {
	group := "User-agent: " + c.Bot.Token + "\n"
	// The example must slow the bot down, yet stay within the hour that it waits.
	delay := min(math.Ceil(5*c.Conduct.PublicPace().Seconds()), profile.MaxPace.Seconds())
	return []block{
		c.paragraph("stop_all"),
		{Code: group + "Disallow: /"},
		c.paragraph("stop_some"),
		{Code: fmt.Sprintf("%sDisallow: /%s/\nCrawl-delay: %.0f", group, c.words["example_folder"], delay)},
		c.paragraph("stop_when"),
	}
}

func (c composer) contact() []block {
	var blocks []block
	if contact := strings.TrimSpace(c.Bot.Contact); contact != "" {
		blocks = append(blocks, c.paragraph("write_to", link(contact, contactURL(contact))), c.paragraph("opt_out"))
	}
	if notice := webURL(c.Bot.LegalNotice); notice != "" {
		blocks = append(blocks, block{Paragraph: link(c.words["legal_notice"], notice)})
	}
	return blocks
}

// contactURL returns "" for a contact that is neither a web nor a mail address.
func contactURL(contact string) string {
	if address, err := mail.ParseAddress(strings.TrimPrefix(contact, "mailto:")); err == nil {
		return "mailto:" + url.PathEscape(address.Address)
	}
	if strings.Contains(contact, " ") {
		return ""
	}
	return webURL(contact)
}

func webURL(raw string) string {
	if _, err := weburl.Parse(raw); err != nil {
		return ""
	}
	// weburl would drop the fragment, which may be what leads to the notice.
	return strings.TrimSpace(raw)
}
