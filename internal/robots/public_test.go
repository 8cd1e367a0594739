package robots

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/shareddata"
)

func readShared(tb testing.TB, elem ...string) []byte {
	body, err := os.ReadFile(shareddata.Path(tb, append([]string{"data", "robots"}, elem...)...))
	require.NoError(tb, err)
	return body
}

func readJSONLines[T any](t *testing.T, name string) (all []T) {
	for line := range bytes.Lines(readShared(t, name)) {
		var one T
		require.NoError(t, json.Unmarshal(line, &one))
		all = append(all, one)
	}
	require.NotEmpty(t, all)
	return all
}

func TestPublicCases(t *testing.T) {
	type testCase struct {
		ID, Agent, URL string
		Body           []byte `json:"robots_b64"`
		Allowed        bool
	}
	for _, c := range readJSONLines[testCase](t, "cases.jsonl") {
		verdict, err := Parse(c.Body, c.Agent).CheckRaw(c.URL)
		if err != nil || verdict.Allowed != c.Allowed {
			t.Errorf("%s: %s: got %+v, %v", c.ID, c.URL, verdict, err)
		}
	}
}

func TestRealFiles(t *testing.T) {
	type probes struct {
		File, Agent         string
		Allowed, Disallowed []string
	}
	count := 0
	for _, p := range readJSONLines[probes](t, "real-probes.jsonl") {
		rules := Parse(readShared(t, "real", p.File), p.Agent)
		for want, paths := range map[bool][]string{true: p.Allowed, false: p.Disallowed} {
			for _, path := range paths {
				count++
				if verdict, err := rules.CheckRaw("https://example.com" + path); err != nil || verdict.Allowed != want {
					t.Errorf("%s for %s: %s: got %+v, %v", p.File, p.Agent, path, verdict, err)
				}
			}
		}
	}
	t.Logf("%d probes", count)
}

func BenchmarkRealFile(b *testing.B) {
	rules := Parse(readShared(b, "real", "www.amazon.com.txt"), "FooBot")
	for b.Loop() {
		rules.CheckPath("/de/internet/angebote.html?tab=2")
	}
}
