package offer

import (
	"maps"
	"net/url"
	"slices"
	"strings"
)

// tellApart makes a variant of the URL, where that is all that names the
// difference between offers. Those that say the same in all else stay one offer.
func tellApart(candidates []*candidate) []*candidate {
	if len(candidates) == 1 {
		return candidates
	}
	twins := map[[2]string][]*candidate{}
	for _, c := range candidates {
		if c.link != "" {
			key := [2]string{c.Key, strings.Join([]string{c.Name, c.Provider, c.Period, c.Unit, c.MinimumTerm, c.Currency, c.ValidFrom, c.Terms[eligibility]}, "\x00")}
			twins[key] = append(twins[key], c)
		}
	}
	for _, group := range twins {
		if !differByLink(group) {
			continue
		}
		for i, label := range urlLabels(group) {
			if c := group[i]; label != "" {
				c.addVariant(label)
				c.urlLabel, c.Key = label, plainKey(c.Offer)
			}
		}
	}
	return candidates
}

// differByLink reports that the offers do not all say the same, and that each link has one price.
func differByLink(group []*candidate) (differ bool) {
	byLink := map[string]*candidate{}
	for _, c := range group {
		if other := byLink[c.link]; other != nil && !c.costsTheSame(other) {
			return false
		}
		byLink[c.link], differ = c, differ || !c.costsTheSame(group[0]) || !c.fits(group[0])
	}
	return differ
}

// urlLabels returns for each offer the parts of its link that not all of them share.
func urlLabels(group []*candidate) []string {
	parts := make([][]string, len(group))
	uses := map[string]int{}
	for i, c := range group {
		parts[i] = urlParts(c.link)
		for _, part := range parts[i] {
			uses[part]++
		}
	}
	labels := make([]string, len(group))
	for i := range group {
		labels[i] = tidy(strings.Join(slices.DeleteFunc(parts[i], func(part string) bool { return uses[part] == len(group) }), ", "))
	}
	return labels
}

// urlParts returns a URL's distinct path segments, parameters and fragment, without
// the parameters that track a visit.
func urlParts(link string) (parts []string) {
	u, err := url.Parse(link)
	if err != nil {
		return nil
	}
	add := func(part string) {
		if part = strings.ReplaceAll(part, "\x00", ""); part != "" && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	for segment := range strings.SplitSeq(u.Path, "/") {
		segment, _, _ = strings.Cut(segment, ";")
		add(segment)
	}
	query := u.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if !strings.HasPrefix(name, "utm_") && !strings.HasPrefix(name, "_") {
			add(name + "=" + strings.Join(query[name], ","))
		}
	}
	add(u.Fragment)
	return parts
}
