package botauth

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/netip"
	"time"
)

// AddressList returns the addresses that the bot's requests come from, in the
// JAFAR format (draft-illyes-webbotauth-jafar).
func AddressList(prefixes []netip.Prefix, now time.Time) (Document, error) {
	type entry struct {
		IPv4 netip.Prefix `json:"ipv4Prefix,omitzero"`
		IPv6 netip.Prefix `json:"ipv6Prefix,omitzero"`
	}
	entries := make([]entry, len(prefixes))
	for i, prefix := range prefixes {
		if prefix.Addr().Is4() {
			entries[i].IPv4 = prefix
		} else {
			entries[i].IPv6 = prefix
		}
	}
	body, err := json.Marshal(struct {
		Created  time.Time `json:"creationTime"`
		Prefixes []entry   `json:"prefixes"`
	}{now.UTC().Truncate(time.Second), entries})
	if err != nil {
		return Document{}, fmt.Errorf("address list: %w", err)
	}
	return Document{http.Header{"Content-Type": {"application/jafar+json"}}, body}, nil
}
