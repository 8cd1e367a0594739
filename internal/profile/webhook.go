package profile

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/secret"
)

// EventKind is what a webhook tells of: a group, a dot, and a name.
type EventKind string

// The kinds.
const (
	OfferAdded      EventKind = "offer.added"
	OfferChanged    EventKind = "offer.changed"
	OfferWithdrawn  EventKind = "offer.withdrawn"
	EntityAdded     EventKind = "entity.added"
	EntityChanged   EventKind = "entity.changed"
	EntityWithdrawn EventKind = "entity.withdrawn"
	HeldOffer       EventKind = "attention.held_offer"
	StaleOffer      EventKind = "attention.stale_offer"
	LostOffers      EventKind = "attention.lost_offers"
	BlockedHost     EventKind = "attention.blocked_host"
	FailedHost      EventKind = "attention.failed_host"
	BrokenPage      EventKind = "attention.broken_page"
	UnmatchedRule   EventKind = "attention.unmatched_rule"
	UnreadHours     EventKind = "attention.unread_hours"
	NewInterface    EventKind = "attention.interface"
)

var eventKinds = []EventKind{OfferAdded, OfferChanged, OfferWithdrawn, EntityAdded, EntityChanged, EntityWithdrawn,
	HeldOffer, StaleOffer, LostOffers, BlockedHost, FailedHost, BrokenPage, UnmatchedRule, UnreadHours, NewInterface}

func (k EventKind) matches(kindOrGroup string) bool {
	return string(k) == kindOrGroup || strings.HasPrefix(string(k), kindOrGroup+".")
}

// Webhook is a receiver of events.
type Webhook struct {
	Name   string `toml:"name,omitempty"`
	URL    string `toml:"url"`
	Secret string `toml:"secret"`
	// Kinds are kinds or groups. Without any, it gets all.
	Kinds []string `toml:"kinds,omitempty"`
}

// ID names its place in the events, which a named one keeps when its URL changes.
func (w Webhook) ID() string { return digest.Of(cmp.Or(w.Name, w.URL)) }

// Label names it for people, without its URL's path, which may be a secret.
func (w Webhook) Label() string {
	if u, err := url.Parse(w.URL); err == nil && u.Host != "" {
		return cmp.Or(w.Name, u.Host)
	}
	return cmp.Or(w.Name, strings.Join(secret.Names(w.URL), " "))
}

// Wanted returns the kinds that it gets.
func (w Webhook) Wanted() (kinds []string) {
	for _, kind := range eventKinds {
		if len(w.Kinds) == 0 || slices.ContainsFunc(w.Kinds, kind.matches) {
			kinds = append(kinds, string(kind))
		}
	}
	return kinds
}

// Webhook returns the one with an ID.
func (p *Profile) Webhook(id string) (Webhook, bool) {
	if i := slices.IndexFunc(p.Webhooks, func(w Webhook) bool { return w.ID() == id }); i >= 0 {
		return p.Webhooks[i], true
	}
	return Webhook{}, false
}

func validateWebhooks(c *checker, webhooks []Webhook) {
	ids := map[string]bool{}
	for i, w := range webhooks {
		key := fmt.Sprintf("webhook[%d]", i+1)
		c.check(key+".url", secret.Check(w.URL))
		u, err := url.Parse(w.URL)
		c.need(key+".url", len(secret.Names(w.URL)) > 0 || err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http"),
			"must be an https or http URL, or {env:NAME}")
		c.check(key+".secret", secret.Check(w.Secret))
		names := secret.Names(w.Secret)
		c.need(key+".secret", len(names) == 1 && w.Secret == "{env:"+names[0]+"}", "must be {env:NAME}, since the profile is stored and shown; the variable holds whsec_ and base64")
		for _, chosen := range w.Kinds {
			c.need(key+".kinds", slices.ContainsFunc(eventKinds, func(k EventKind) bool { return k.matches(chosen) }),
				"%q is not offer, entity, attention or one of %q", chosen, eventKinds)
		}
		c.need(key+".name", !ids[w.ID()], "another webhook has the same name or URL: give each a name of its own")
		ids[w.ID()] = true
	}
}
