package public

import (
	"embed"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
)

// languages are those of the page. The first is the fallback.
var languages = []string{"en", "de", "fr", "it"}

//go:embed words/*.toml
var wordFiles embed.FS

// words are one language's sentences by key. In a sentence, `x` is code and
// {1}, {2} and so on stand for values.
type words map[string]string

var translations = readTranslations()

func readTranslations() map[string]words {
	all := map[string]words{}
	for _, lang := range languages {
		var w words
		file, err := wordFiles.ReadFile("words/" + lang + ".toml")
		if err == nil {
			err = toml.Unmarshal(file, &w)
		}
		if err != nil {
			panic(fmt.Errorf("embedded words for %s: %w", lang, err))
		}
		all[lang] = w
	}
	return all
}

var sentencePart = regexp.MustCompile("`[^`]+`|\\{[1-9]\\}|[^`{]+")

// say fills in a sentence. Values are never scanned, so they stay text.
func (w words) say(key string, values ...line) line {
	var said line
	for _, part := range sentencePart.FindAllString(w[key], -1) {
		switch part[0] {
		case '`':
			said = append(said, code(strings.Trim(part, "`"))...)
		case '{':
			said = append(said, values[part[1]-'1']...)
		default:
			said = append(said, text(part)...)
		}
	}
	return said
}

// count picks the singular key, or the plural one with an "s".
func (w words) count(key string, n int64) line {
	if n != 1 {
		key += "s"
	}
	return w.say(key, text(strconv.FormatInt(n, 10)))
}

// duration uses the largest unit that states d exactly.
func (w words) duration(d time.Duration) line {
	for _, unit := range []struct {
		key  string
		size time.Duration
	}{{"day", 24 * time.Hour}, {"hour", time.Hour}, {"minute", time.Minute}, {"second", time.Second}} {
		if d >= unit.size && d%unit.size == 0 {
			return w.count(unit.key, int64(d/unit.size))
		}
	}
	return text(strings.Replace(strconv.FormatFloat(d.Seconds(), 'f', -1, 64), ".", w["decimal_mark"], 1) + "\u00a0s")
}

// series joins items as in "a, b and c".
func (w words) series(items []line) line {
	var joined line
	for i, item := range items {
		if i > 0 && i == len(items)-1 {
			return w.say("and", joined, item)
		}
		if i > 0 {
			joined = append(joined, text(", ")...)
		}
		joined = append(joined, item...)
	}
	return joined
}
