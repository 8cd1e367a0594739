package robots

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// naiveMatch is the definition of a match, in exponential time.
func naiveMatch(pattern, path string) bool {
	switch {
	case pattern == "":
		return true
	case pattern == "$":
		return path == ""
	case pattern[0] == '*':
		return naiveMatch(pattern[1:], path) || path != "" && naiveMatch(pattern, path[1:])
	}
	return path != "" && path[0] == pattern[0] && naiveMatch(pattern[1:], path[1:])
}

func TestMatchingAgreesWithNaiveOracle(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	text := func(alphabet string, length int) string {
		b := make([]byte, length)
		for i := range b {
			b[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(b)
	}
	outcomes := map[bool]int{}
	for round := range 4000 {
		// Short paths go to the library, long ones to the index.
		path := "/" + text("aab/.", random.IntN([]int{8, 400}[round%2]))
		file, longest, want := "User-agent: *\n", -1, true
		for range 1 + random.IntN(5) {
			from := random.IntN(len(path))
			part := path[from:min(len(path), from+random.IntN(150))]
			pattern := text("/*", 1) + []string{text("ab/.*", random.IntN(4)), "*" + part + text("ab*", random.IntN(2))}[random.IntN(2)] + text("$", random.IntN(2))
			allow := random.IntN(2) == 0
			file += map[bool]string{true: "Allow: ", false: "Disallow: "}[allow] + pattern + "\n"
			if naiveMatch(pattern, path) && (len(pattern) > longest || len(pattern) == longest && allow) {
				longest, want = len(pattern), allow
			}
		}
		require.Equal(t, want, Parse([]byte(file), "FooBot").CheckPath(path).Allowed, "%s\n%s", file, path)
		outcomes[want]++
	}
	require.Greater(t, min(outcomes[true], outcomes[false]), 1000)
}

// costlyRules fills a file with one rule, and ends it with the rule that decides.
func costlyRules(pattern string) *Rules {
	line := "allow:" + pattern + "\n"
	return Parse([]byte("user-agent:*\n"+strings.Repeat(line, (MaxSize-30)/len(line))+"disallow:/\n"), "FooBot")
}

var costlyCases = map[string]struct{ pattern, path string }{
	"stars":      {"/" + strings.Repeat("*a", 30) + "*b", "/" + strings.Repeat("a", 8000)},
	"short":      {"*ab", "/" + strings.Repeat("a", 8000)},
	"long piece": {"*" + strings.Repeat("a", 500) + "b", "/" + strings.Repeat("a", 8000)},
	"spellings":  {"*" + strings.Repeat("%2A", 20) + "b", "/?:%2F|" + strings.Repeat("*", 8000)},
	"library":    {"/" + strings.Repeat("*a", 30) + "*b", "/b" + strings.Repeat("a", 250)},
}

func TestCostlyFilesGetTheRightAnswer(t *testing.T) {
	for name, c := range costlyCases {
		require.Equal(t, "disallow:/", costlyRules(c.pattern).CheckPath(c.path).Rule, name)
	}
}

func BenchmarkCostlyFile(b *testing.B) {
	for name, c := range costlyCases {
		rules := costlyRules(c.pattern)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				rules.CheckPath(c.path)
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("User-agent: *\nDisallow: /a*b$\nAllow: /ü\nCrawl-delay: 1.5\nContent-Usage: /a train-ai=n"), "/a/b?c=:")
	f.Fuzz(func(t *testing.T, body []byte, path string) {
		rules := Parse(body, "FooBot")
		verdict := rules.CheckPath(path)
		require.True(t, verdict.Allowed || verdict.Line > 0)
		require.True(t, utf8.ValidString(verdict.Rule) && !strings.Contains(verdict.Rule, "\x00"))
		require.GreaterOrEqual(t, rules.CrawlDelay(), time.Duration(0))
		// The library and the index must agree.
		for _, p := range rules.access.patterns.list {
			if index := spellings(path)[0]; len(p.pieces) > 1 && strings.HasPrefix(index.text, p.pieces[0]) {
				require.Equal(t, index.fits(p), p.matches(index), p.text)
			}
		}
	})
}
