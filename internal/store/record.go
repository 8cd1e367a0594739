package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// NewRecord is an extracted record, ready to store.
type NewRecord struct {
	claim
	Types              []string
	Syntax             extract.Syntax
	Rule, Credit, Data string
}

// PrepareRecords encodes and names a page's records, outside any transaction.
// A record that the page repeats to the letter is kept once.
func PrepareRecords(records []extract.Record, pageURL, credit string) ([]NewRecord, error) {
	prepared := make([]NewRecord, 0, len(records))
	seen, twins := map[string]bool{}, map[string]int{}
	for _, record := range records {
		var data strings.Builder
		encoder := json.NewEncoder(&data)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(record.Data); err != nil {
			return nil, err
		}
		r := NewRecord{Types: record.Types, Syntax: record.Syntax, Rule: record.Rule, Credit: credit, Data: strings.TrimSuffix(data.String(), "\n")}
		if r.digest = Digest(r.Data); seen[r.digest+string(r.Syntax)] {
			continue
		}
		seen[r.digest+string(r.Syntax)] = true
		r.name = Digest(string(r.Syntax), cmp.Or(record.Key(pageURL), joinTypes(r.Types)))
		// A key such as "#product" says nothing beyond its page; a name or code does.
		if name, code := record.Data["name"], record.Data["sku"]; name != nil || code != nil {
			r.anchor = Digest(r.name, fmt.Sprint(name, code))
		}
		r.twin = strconv.Itoa(twins[r.name])
		twins[r.name]++
		prepared = append(prepared, r)
	}
	return prepared, nil
}

// joinTypes returns the value of the types column, which has to fit an index.
func joinTypes(types []string) string {
	joined := strings.Join(types, " ")
	return joined[:min(len(joined), 1000)]
}

func (t *Tx) saveRecords(page Page, stored []fact, content Content) {
	for i, r := range content.Records {
		old, types := stored[i], joinTypes(r.Types)
		old.types = types
		switch {
		case old.page == "":
			t.exec(`INSERT INTO records (id, page, name, position, rule, types, syntax, credit, digest, data) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
				old.id, page.Key, r.name, i, r.Rule, types, r.Syntax, r.Credit, r.digest, r.Data)
			t.addChange(Added, recordTable, old, page.URL, "", r.Data)
		case old.digest != r.digest || old.page != page.Key || old.position != i || old.flagged || old.rule != r.Rule || page.Kind == Interface:
			t.exec(`UPDATE records SET page = ?, position = ?, rule = ?, types = ?, credit = ?, digest = ?, data = ?, frozen_at = 0, missing = FALSE
				WHERE id = ?`, page.Key, i, r.Rule, types, r.Credit, r.digest, r.Data, old.id)
			if content.Forget {
				old.value = ""
			}
			if old.digest != r.digest {
				t.addChange(Changed, recordTable, old, page.URL, "", r.Data)
			}
		}
	}
}

// Record is a stored record with its source.
type Record struct {
	ID     string          `json:"id"`
	Types  []string        `json:"type"`
	Data   json.RawMessage `json:"data"`
	Source Source          `json:"source"`
}

// Source is where and when a record was read.
type Source struct {
	URL       string         `json:"url"`
	Syntax    extract.Syntax `json:"syntax"`
	Credit    string         `json:"credit,omitempty"`
	FetchedAt time.Time      `json:"fetched_at,omitzero"`
	CheckedAt time.Time      `json:"checked_at,omitzero"`
}

// Filter chooses among records, offers, changes or log entries. What is unset
// does not filter.
type Filter struct {
	Host string
	// Types includes their subtypes.
	Types []string
	Since time.Time
	// Text must occur in the data, in any letter case.
	Text string
	// Limit and Offset page through the result.
	Limit, Offset int
}

func (f Filter) paging() string {
	if f.Limit > 0 && f.Offset > 0 {
		return limit(f.Limit) + " OFFSET " + strconv.Itoa(f.Offset)
	}
	return limit(f.Limit)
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
		return slices.ContainsFunc(f.Types, func(wanted string) bool { return strings.EqualFold(typ, wanted) || extract.IsA(typ, wanted) })
	})
}

// Records streams the records in the order of their URLs. Since goes by when
// the page was last read in full. With distinct, a record that several pages
// of a host repeat comes once.
func (s *Store) Records(ctx context.Context, filter Filter, distinct bool, yield func(Record) error) error {
	return s.read(ctx, func(t *Tx) {
		var w where
		w.add(filter.Host != "", `p.host = ?`, filter.Host)
		w.add(!filter.Since.IsZero(), `r.page IN (SELECT key FROM pages WHERE fetched_at >= ?)`, filter.Since)
		w.addText(`r.data`, filter.Text)
		if len(filter.Types) > 0 {
			w.add(true, `r.types IN (?)`, slices.DeleteFunc(t.storedTypes(), func(types string) bool { return !filter.admitsTypes(types) }))
		}
		if distinct {
			w.add(true, `r.id IN (SELECT min(r.id) FROM records r JOIN pages p ON p.key = r.page`+w.String()+`GROUP BY p.host, r.digest)`, w.args...)
		}
		t.streamRecords(`FROM pages p JOIN records r ON r.page = p.key`+w.String()+`ORDER BY r.page, r.position`+filter.paging(), w.args, yield)
	})
}

// storedTypes returns the distinct values of the types column, by hopping
// through its index.
func (t *Tx) storedTypes() []string {
	return column[string](t, `WITH RECURSIVE hop (types) AS (SELECT min(types) FROM records UNION ALL
		SELECT (SELECT min(types) FROM records WHERE types > hop.types) FROM hop WHERE hop.types IS NOT NULL)
		SELECT types FROM hop WHERE types IS NOT NULL`)
}

// CrawlRecords streams the records that a crawl has settled since the cursor,
// which starts at 0, and returns the next cursor.
func (s *Store) CrawlRecords(ctx context.Context, crawl string, cursor int64, yield func(Record) error) (next int64, err error) {
	err = s.read(ctx, func(t *Tx) {
		t.row(s.db.horizon("results"))(&next)
		t.streamRecords(`FROM results x JOIN pages p ON p.key = x.page JOIN records r ON r.page = x.page
			WHERE x.crawl = ? AND x.id > ? AND x.id <= ? AND NOT r.missing ORDER BY x.id, r.position`, []any{crawl, cursor, next}, yield)
	})
	if err != nil {
		return cursor, err
	}
	return next, nil
}

func (t *Tx) streamRecords(from string, args []any, yield func(Record) error) {
	for scan := range t.rows(`SELECT r.id, r.types, r.data, p.url, r.syntax, r.credit, p.fetched_at,
		coalesce(nullif(r.frozen_at, 0), p.checked_at) `+from, args...) {
		var r Record
		var types string
		scan(&r.ID, &types, &r.Data, &r.Source.URL, &r.Source.Syntax, &r.Source.Credit, &r.Source.FetchedAt, &r.Source.CheckedAt)
		r.Types = strings.Fields(types)
		if r.Source.FetchedAt.After(r.Source.CheckedAt) {
			r.Source.FetchedAt = r.Source.CheckedAt
		}
		if t.err == nil {
			t.fail(yield(r))
		}
	}
}
