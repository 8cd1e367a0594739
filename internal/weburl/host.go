package weburl

import (
	"net/netip"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Host returns the name by which pace, cooldowns and opt-outs go: lower case,
// punycode, no port, and no leading www. unless the rest is a public suffix.
// An IP address is in canonical form, without brackets.
func (u URL) Host() string {
	name := u.Hostname()
	if strings.Contains(name, ":") {
		if ip, err := netip.ParseAddr(name); err == nil {
			return ip.Unmap().String()
		}
	}
	for {
		rest, ok := strings.CutPrefix(name, "www.")
		if !ok || isPublicSuffix(rest) {
			return name
		}
		name = rest
	}
}

// Domains returns host and each parent domain that an opt-out can name, which
// is each that is no public suffix, longest first. An IP address has no parents.
func Domains(host string) []string {
	domains := []string{host}
	if isIP(host) {
		return domains
	}
	for {
		var ok bool
		if _, host, ok = strings.Cut(host, "."); !ok {
			return domains
		}
		if !isPublicSuffix(host) {
			domains = append(domains, host)
		}
	}
}

// RegistrableDomain returns host's public suffix and the label before it, or
// host itself where there is none, as for an IP address.
func RegistrableDomain(host string) string {
	domain, err := publicsuffix.EffectiveTLDPlusOne(host)
	if err != nil || isIP(host) {
		return host
	}
	return domain
}

func isPublicSuffix(name string) bool {
	suffix, _ := publicsuffix.PublicSuffix(name)
	return suffix == name
}

func isIP(name string) bool {
	_, err := netip.ParseAddr(name)
	return err == nil
}

func trimWWW(name string) string {
	for strings.HasPrefix(name, "www.") {
		name = name[len("www."):]
	}
	return name
}

// validName reports whether DNS can hold name, which must be in lower case.
func validName(name string) bool {
	label := 0
	for i := range len(name) {
		switch {
		case labelBytes[name[i]] && label < 63:
			label++
		case name[i] == '.' && label > 0:
			label = 0
		default:
			return false
		}
	}
	return label > 0 && len(name) <= 253
}
