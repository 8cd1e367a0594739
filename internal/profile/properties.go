package profile

import (
	"fmt"

	"github.com/galateo-crawler/galateo/internal/mapping"
)

// ParseNew is Parse for a profile that is not yet in force. It also refuses
// field keys that name no schema.org property, which a stored profile may have.
func ParseNew(text []byte) (Profile, error) { return parseNew(text, nil) }

func parseNew(text []byte, readFile func(name string) ([]byte, error)) (Profile, error) {
	p, err := parse(text, readFile)
	if err != nil {
		return Profile{}, err
	}
	var c checker
	for i, site := range p.Sites {
		for j, written := range site.Interfaces {
			key := interfaceKey(fmt.Sprintf("site[%d]", i+1), j, len(site.Interfaces))
			c.check(key, written.CheckBraces())
			c.check(key, mapping.CheckProperties(written.Fields, written.Constants))
		}
		for j, rule := range site.Rules {
			c.check(fmt.Sprintf("site[%d].rule[%d]", i+1, j+1), mapping.CheckProperties(rule.Fields, rule.Constants))
		}
	}
	if c.fault != nil {
		return Profile{}, c.fault.placed(text)
	}
	return p, nil
}
