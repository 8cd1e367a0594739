package visible

import (
	"slices"
	"strings"

	"github.com/galateo-crawler/galateo/internal/offer"
)

// sharedSigns leads from a sign that several currencies share, and a country's domain, to its currency.
var sharedSigns = map[string]map[string]string{
	"$":      {"us": "USD", "ca": "CAD", "au": "AUD", "nz": "NZD", "sg": "SGD", "hk": "HKD", "mx": "MXN", "ar": "ARS", "cl": "CLP", "tw": "TWD"},
	"kr":     {"se": "SEK", "no": "NOK", "dk": "DKK", "is": "ISK"},
	"¥":      {"jp": "JPY", "cn": "CNY"},
	"元":      {"tw": "TWD", "cn": "CNY"},
	"rs":     {"in": "INR", "pk": "PKR", "lk": "LKR", "np": "NPR"},
	"lei":    {"ro": "RON", "md": "MDL"},
	"руб":    {"ru": "RUB", "by": "BYN"},
	"р":      {"ru": "RUB", "by": "BYN"},
	"francs": {"ch": "CHF"},
}

// Currency returns the ISO 4217 code of an amount, or "" if the page does not
// tell. Where the amount's own sign leaves it open, it is the only fitting
// currency that the page's other amounts name, else the only one that its source
// declares, as in "currency":"CAD", else that of the host's country.
func (p *Page) Currency(a Amount, host string) string {
	if a.Currency != "" {
		return a.Currency
	}
	sign := a.Sign
	if sign == "" {
		sign = sole(p.Amounts, func(other Amount) string { return strings.TrimSuffix(other.Sign, ".") })
	}
	byCountry := sharedSigns[strings.ToLower(strings.TrimSuffix(sign, "."))]
	fitting := func(code string) string {
		for _, possible := range byCountry {
			if possible == code {
				return code
			}
		}
		if byCountry == nil && a.Sign == "" {
			return code
		}
		return ""
	}
	if code := sole(p.Amounts, func(other Amount) string { return fitting(other.Currency) }); code != "" {
		return code
	}
	if code := sole(p.declaredCurrencies(), fitting); code != "" || host == "" {
		return code
	}
	return byCountry[host[strings.LastIndexByte(host, '.')+1:]]
}

// sole returns the one text other than "" that the items give, or "" if they give several.
func sole[T any](items []T, text func(T) string) (found string) {
	for _, item := range items {
		if t := text(item); t != "" && found != "" && t != found {
			return ""
		} else if t != "" {
			found = t
		}
	}
	return found
}

// declaredCurrencies lists the codes that follow the word "currency" in scripts and attributes.
func (p *Page) declaredCurrencies() []string {
	const reach, most = 24, 16
	if p.declared != nil {
		return p.declared
	}
	p.declared = []string{}
	for rest, found := p.html, true; found && len(p.declared) < most; {
		_, rest, found = cutAt(rest, "urrency", 'y')
		near := rest[:min(len(rest), reach)]
		for at := 1; at+3 < len(near); at++ {
			if isCapital(near[at]) && isCapital(near[at+1]) && isCapital(near[at+2]) && strings.IndexByte(`"';`, near[at-1]) >= 0 && strings.IndexByte(`"'&\`, near[at+3]) >= 0 {
				if code, _ := offer.CurrencySign(string(near[at : at+3])); code != "" && !slices.Contains(p.declared, code) {
					p.declared = append(p.declared, code)
				}
				break
			}
		}
	}
	return p.declared
}

func isCapital(c byte) bool { return 'A' <= c && c <= 'Z' }
