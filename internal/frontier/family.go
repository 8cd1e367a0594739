package frontier

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/galateo-crawler/galateo/internal/digest"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// shapeOf returns what URLs of one family have in common: the first folder, after a
// language, the number and kind of the other segments, and the parameters' names.
// wider leaves those names out, and is empty without a query.
func shapeOf(u weburl.URL) (shape, wider string) {
	path, query, hasQuery := strings.Cut(u.PathQuery(), "?")
	segments, literal := strings.Split(strings.Trim(path, "/"), "/"), 1
	if first := segments[0]; len(first) == 2 || len(first) == 5 && (first[2] == '-' || first[2] == '_') {
		literal++
	}
	for i, segment := range segments {
		switch digit := strings.IndexAny(segment, "0123456789"); {
		case digit >= 0 && digit <= 12 && strings.Trim(strings.TrimSuffix(segment[digit:], ".html"), "0123456789-_") == "":
			segments[i] = segment[:digit] + "9"
		case segment != "" && (i >= literal || i == len(segments)-1 && !hasQuery):
			segments[i] = "*"
		}
	}
	if shape = "/" + strings.Join(segments, "/"); !hasQuery {
		return shape, ""
	}
	names := strings.Split(query, "&")
	for i, parameter := range names {
		names[i], _, _ = strings.Cut(parameter, "=")
	}
	slices.Sort(names)
	return shape + "?" + strings.Join(slices.Compact(names), "&"), shape + "?*"
}

// familyOf is shapeOf in few bytes, whatever the site sends.
func familyOf(u weburl.URL) (family, wider string) {
	short := func(shape string) string {
		if len(shape) > 24 {
			return digest.Of(shape)[:8]
		}
		return shape
	}
	family, wider = shapeOf(u)
	return short(family), short(wider)
}

var pageNumber = regexp.MustCompile(`(?i)(?:[?&](?:page|paged|pg|p|seite|pagina)=|/(?:page|seite|pagina)[/-])(\d{1,6})(?:&|/|$)`)

// numbered splits a list's URL into its page's number, 1 by default, and the rest.
func numbered(u weburl.URL) (list string, number int) {
	text := u.PathQuery()
	at := pageNumber.FindStringSubmatchIndex(text)
	if number = 1; at != nil {
		number, _ = strconv.Atoi(text[at[2]:at[3]])
		text = text[:at[0]] + "&" + text[at[1]:]
	}
	return strings.Join(strings.FieldsFunc(text, func(c rune) bool { return c == '/' || c == '?' || c == '&' }), "/"), number
}

// MarkNext marks the link to a list's next page: the one that is declared so, which
// is added if need be, or else the one whose page number is one higher.
func MarkNext(page weburl.URL, links []Link, declared weburl.URL) []Link {
	if !declared.IsZero() && declared != page && declared.Host() == page.Host() {
		links = slices.DeleteFunc(links, func(l Link) bool { return l.URL == declared })
		return append(links, Link{URL: declared, Kind: HTMLPage, Next: true})
	}
	list, number := numbered(page.WithoutTracking())
	next := strconv.Itoa(number + 1)
	for i, l := range links {
		if path := l.URL.PathQuery(); strings.Contains(path, "="+next) || strings.Contains(path, "/"+next) || strings.Contains(path, "-"+next) {
			if theirs, n := numbered(l.URL.WithoutTracking()); n == number+1 && theirs == list {
				links[i].Next = true
				break
			}
		}
	}
	return links
}
