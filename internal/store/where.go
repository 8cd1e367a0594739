package store

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// where builds a condition from the filters that are set.
type where struct {
	terms []string
	args  []any
}

func (w *where) add(set bool, term string, args ...any) {
	if set {
		w.terms, w.args = append(w.terms, term), append(w.args, args...)
	}
}

func (w *where) String() string {
	if len(w.terms) == 0 {
		return " "
	}
	return " WHERE " + strings.Join(w.terms, " AND ") + " "
}

// limit returns a LIMIT clause; zero means all rows.
func limit(n int) string {
	if n <= 0 {
		return ""
	}
	return fmt.Sprintf(" LIMIT %d", n)
}

// containing returns a LIKE pattern, to be used with ESCAPE '!' on lower(column).
func containing(text string) string {
	return "%" + strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(strings.ToLower(text)) + "%"
}

// Filter chooses among records, offers, changes or log entries. What is unset
// does not filter.
type Filter struct {
	Host string
	// Types includes their subtypes.
	Types []string
	Since time.Time
	// Text must occur in the data, in any letter case, and so must each of Words,
	// there or in the URL.
	Text  string
	Words []string
	// Limit and Offset page through the result.
	Limit, Offset int
	// Window pages through records, offers, entities or changes, at any depth.
	Window *Window
}

func (f Filter) paging() string {
	if f.Limit > 0 && f.Offset > 0 {
		return limit(f.Limit) + " OFFSET " + strconv.Itoa(f.Offset)
	}
	return limit(f.Limit)
}

// addSearch requires a filter's Text and its first Words.
func (w *where) addSearch(column, url string, f Filter) {
	const mostWords = 8
	w.addText(column, f.Text)
	for _, word := range f.Words[:min(len(f.Words), mostWords)] {
		w.addText(column+` || `+url, word)
	}
}

// addText requires that a column contain some text, in any letter case. lower()
// may know only ASCII, so the text's other letters are folded one by one.
func (w *where) addText(column, text string) {
	const mostLetters = 100
	folded, seen := `lower(`+column+`)`, map[rune]bool{}
	var args []any
	for _, r := range strings.ToLower(text) {
		if upper := unicode.ToUpper(r); r > unicode.MaxASCII && upper != r && !seen[r] && len(seen) < mostLetters {
			folded, args, seen[r] = `replace(`+folded+`, ?, ?)`, append(args, string(upper), string(r)), true
		}
	}
	w.add(text != "", folded+` LIKE ? ESCAPE '!'`, append(args, containing(text))...)
}

func (f Filter) admitsTypes(joined string) bool {
	return len(f.Types) == 0 || slices.ContainsFunc(strings.Fields(joined), func(typ string) bool {
		return slices.ContainsFunc(f.Types, func(wanted string) bool {
			return strings.EqualFold(typ, wanted) || extract.IsA(typ, extract.TypeNamed(wanted))
		})
	})
}
