package hours

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/extract"
	"github.com/galateo-crawler/galateo/internal/shareddata"
)

// samplePages returns the public markup samples by name, an example's three syntaxes each as a page.
func samplePages(t *testing.T) map[string][]string {
	pages := map[string][]string{}
	require.NoError(t, filepath.WalkDir(shareddata.Path(t, "data", "markup"), func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".html") {
			page, err := os.ReadFile(path)
			pages[filepath.Base(path)] = []string{string(page)}
			return err
		}
		return err
	}))
	lines, err := os.ReadFile(shareddata.Path(t, "data", "markup", "schemaorg-examples.jsonl"))
	require.NoError(t, err)
	for line := range strings.Lines(string(lines)) {
		var e struct{ ID, Microdata, RDFa, JSONLD string }
		require.NoError(t, json.Unmarshal([]byte(line), &e))
		pages[e.ID] = []string{e.Microdata, e.RDFa, e.JSONLD}
	}
	return pages
}

func itemsWithHours(value any) (items []map[string]any) {
	for _, member := range extract.Values(value) {
		if item, ok := member.(map[string]any); ok {
			if slices.ContainsFunc(Properties, func(property string) bool { return item[property] != nil }) {
				items = append(items, item)
			}
			for _, nested := range item {
				items = append(items, itemsWithHours(nested)...)
			}
		}
	}
	return items
}

func TestEverySampleIsReadOrNamed(t *testing.T) {
	read, named, weeks := 0, 0, map[string][]string{}
	for name, pages := range samplePages(t) {
		for _, page := range pages {
			if !strings.Contains(page, "openingHours") {
				continue
			}
			var items []map[string]any
			for _, record := range extract.HTML([]byte(page), extract.Options{URL: "https://park.example/"}).Records {
				items = append(items, itemsWithHours(record.Data)...)
			}
			assert.NotEmpty(t, items, name)
			for _, item := range items {
				schedule, unread := Read(item, Setting{})
				if len(unread) > 0 {
					named++
					t.Logf("%s: unreadable: %q", name, unread)
					continue
				}
				read++
				week := describe(schedule, "2013-12-23", 7)
				assert.NotContains(t, week, "?", name)
				weeks[name] = append(weeks[name], week)
			}
		}
	}
	t.Logf("%d items read, %d named as unreadable", read, named)
	assert.Zero(t, named)
	assert.Equal(t, slices.Repeat([]string{"9-14 9-11 9-11 9-14 9-14 9-14 9-14"}, 3), weeks["eg-0193"], "a week with dated exceptions, in three syntaxes")
}
