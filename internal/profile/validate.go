package profile

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/hours"
	"github.com/galateo-crawler/galateo/internal/mapping"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// Bounds that flags share with the profile.
const (
	MaxPace     = time.Hour
	MinEvery    = time.Second
	MaxCooldown = 30 * day
)

var (
	tokenPattern  = regexp.MustCompile(`^[A-Za-z_-]+$`)
	headerPattern = regexp.MustCompile(`^[ -~]*$`)
)

// checker keeps the first fault.
type checker struct{ fault *Error }

func (c *checker) check(key string, err error) {
	if keyed, ok := errors.AsType[*mapping.KeyError](err); ok {
		key, err = key+"."+keyed.Key, keyed.Err
	}
	if err != nil && c.fault == nil {
		c.fault = &Error{Key: key, Err: err}
	}
}

func (c *checker) need(key string, ok bool, format string, args ...any) {
	if !ok {
		c.check(key, fmt.Errorf(format, args...))
	}
}

func (c *checker) header(key, value string) {
	c.need(key, headerPattern.MatchString(value), "goes into a header, so it must be printable ASCII")
}

func (c *checker) url(key, value string) {
	if value != "" {
		_, err := weburl.Parse(value)
		c.check(key, err)
	}
}

func (c *checker) patterns(key string, patterns []string) {
	_, err := weburl.CompilePatterns(patterns)
	c.check(key, err)
}

func oneOf[T ~string](c *checker, key string, value T, allowed ...T) {
	c.need(key, slices.Contains(allowed, value), "%q is not one of %q", value, allowed)
}

func (p Profile) validate() *Error {
	var c checker
	p.Bot.validate(&c)

	c.need("conduct.pace", p.Conduct.Pace.Std() <= MaxPace, "must be at most 1h")
	oneOf(&c, "conduct.on_throttle", p.Conduct.OnThrottle, Retry, Stop)
	c.need("conduct.retries", p.Conduct.Retries >= 0 && p.Conduct.Retries <= 10, "must be from 0 to 10")
	c.need("conduct.max_wait", p.Conduct.MaxWait.Std() <= day, "must be at most 1d")
	c.need("conduct.cooldown", p.Conduct.Cooldown.Std() >= time.Second && p.Conduct.Cooldown.Std() <= MaxCooldown, "must be from 1s to 30d")

	oneOf(&c, "collect.personal_data", p.Collect.PersonalData, Drop, Keep)
	c.need("collect.depth", p.Collect.Depth >= 0, "must not be negative")
	c.need("collect.max_pages", p.Collect.MaxPages >= 0, "must not be negative")
	c.patterns("collect.exclude", p.Collect.Exclude)
	for _, name := range p.Collect.DropParameters {
		name = strings.TrimSuffix(name, "*")
		c.need("collect.drop_parameters", name != "" && !strings.ContainsAny(name, "*?&;=# "), `must hold names of parameters, such as "ref" or "aff_*"`)
	}

	c.need("offers.max_jump_percent", p.Offers.MaxJumpPercent >= 0, "must not be negative")
	c.need("offers.max_age", p.Offers.MaxAge > 0, "must be above zero")
	c.need("log.retention", p.Log.Retention.Std() >= day, "must be at least 1d")
	c.need("evidence.retention", p.Evidence.Retention.Std() >= day, "must be at least 1d")
	c.need("feed.retention", p.Feed.Retention == 0 || p.Feed.Retention.Std() >= day, `must be at least 1d, or "0s" to keep everything`)

	c.url("signing.agent_url", p.Signing.AgentURL)
	c.need("signing.agent_url", p.Signing.AgentURL == "" || strings.HasPrefix(p.Signing.AgentURL, "https://"), "must start with https://")
	oneOf(&c, "signing.form", p.Signing.Form, CloudflareForm, WorkingGroupForm)
	p.Network.validate(&c)
	validateWebhooks(&c, p.Webhooks)

	names, owners := map[string]bool{}, map[weburl.URL]string{}
	for i, site := range p.Sites {
		key := fmt.Sprintf("site[%d]", i+1)
		site.validate(&c, key)
		c.need(key+".name", !names[site.Name], "another site is called %q: give each a name of its own", site.Name)
		names[site.Name] = true
		for _, u := range site.URLs() {
			owner, taken := owners[u]
			c.need(key+".seeds", !taken || owner == site.Name, "%s already belongs to the site %q", u, owner)
			owners[u] = site.Name
		}
	}
	return c.fault
}

func (b Bot) validate(c *checker) {
	c.need("bot.token", tokenPattern.MatchString(b.Token), "%q is no robots.txt token: use letters, - and _ only", b.Token)
	c.header("bot.version", b.Version)
	c.header("bot.info_url", b.InfoURL)
	c.header("bot.user_agent", b.UserAgent)
	c.url("bot.info_url", b.InfoURL)
	c.url("bot.legal_notice", b.LegalNotice)
	c.need("bot.user_agent", strings.Contains(b.Agent(), b.Token), "must contain the token %q", b.Token)
	c.need("bot.contact", b.Contact == "" || strings.TrimSpace(b.Contact) != "", "is blank")
	for _, purpose := range b.Purposes {
		oneOf(c, "bot.purposes", purpose, "search", "ai-input", "ai-train")
	}
	for language := range b.About {
		oneOf(c, "bot.about."+language, language, "en", "de", "fr", "it")
	}
}

func (n Network) validate(c *checker) {
	for _, address := range n.SourceAddresses {
		c.need("network.source_addresses", address.IsValid() && !address.IsUnspecified(), "each must be one address of this machine")
	}
	if n.Proxy != "" {
		proxy, err := url.Parse(n.Proxy)
		ok := err == nil && proxy.Port() != "" && slices.Contains([]string{"http", "https", "socks5"}, proxy.Scheme)
		c.need("network.proxy", ok, "must look like http://HOST:PORT, https://HOST:PORT or socks5://HOST:PORT")
		c.need("network.proxy", !ok || proxy.User == nil, "must hold no password, since the profile is stored: set GALATEO_PROXY_USER and GALATEO_PROXY_PASSWORD")
	}
	_, err := n.PublishedPrefixes()
	c.check("network.published_addresses", err)
}

// PublishedPrefixes returns the published addresses, a single one as a /32 or /128.
func (n Network) PublishedPrefixes() ([]netip.Prefix, error) {
	var prefixes []netip.Prefix
	for _, text := range n.PublishedAddresses {
		prefix, err := netip.ParsePrefix(text)
		if address, addressErr := netip.ParseAddr(text); addressErr == nil {
			prefix, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%q is neither an address nor a prefix", text)
		}
		prefixes = append(prefixes, prefix.Masked())
	}
	return prefixes, nil
}

func (s Site) validate(c *checker, key string) {
	c.need(key+".seeds", len(s.Seeds) > 0 || len(s.Interfaces) > 0, "a site needs seeds or an interface")
	for _, seed := range s.Seeds {
		_, err := weburl.ParseTyped(seed)
		c.check(key+".seeds", err)
	}
	c.patterns(key+".include", s.Include)
	c.patterns(key+".exclude", s.Exclude)
	c.patterns(key+".price_pages", s.PricePages)
	c.patterns(key+".dismiss", s.Dismiss)
	c.need(key+".render", !s.Render || len(s.Interfaces) == 0, "is for pages, and a site's interface is read in their place")
	for _, name := range s.RenderHosts {
		_, err := weburl.ParseHost(name)
		c.need(key+".render_hosts", err == nil && !strings.ContainsAny(name, "/*"), "%q is no host: name each in full, as in cdn.example.ch", weburl.Redact(name))
	}
	c.need(key+".depth", s.Depth == nil || *s.Depth >= 0, "must not be negative")
	c.need(key+".max_pages", s.MaxPages == nil || *s.MaxPages >= 0, "must not be negative")
	c.need(key+".pace", s.Pace == nil || s.Pace.Std() <= MaxPace, "must be at most 1h")
	c.need(key+".every", s.Every == 0 || s.Every.Std() >= MinEvery, "must be at least 1s")
	c.header(key+".accept_language", s.AcceptLanguage)
	if _, err := hours.Zone(s.TimeZone); s.TimeZone != "" {
		c.check(key+".time_zone", err)
	}
	s.validateInterfaces(c, key)
	names := map[string]bool{}
	for i, rule := range s.Rules {
		ruleKey := fmt.Sprintf("%s.rule[%d]", key, i+1)
		c.check(ruleKey, rule.Validate())
		c.patterns(ruleKey+".pages", rule.Pages)
		c.need(ruleKey+".name", !names[rule.Name], "another rule of this site is called %q", rule.Name)
		names[rule.Name] = true
	}
}
