package reservation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dunglas/httpsfv"

	"github.com/galateo-crawler/galateo/internal/robots"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// label is a kind of use that a site can refuse.
type label struct {
	name     string
	refusal  string   // the value that refuses
	purposes []string // the purposes that it covers; nil for all automated use
}

// vocabulary is the labels and syntax of one kind of statement.
type vocabulary struct {
	header string
	labels []label
	// read returns the value of each label that a statement mentions.
	read func(lines []string) map[string]string
}

var (
	search  = []string{"search"}
	aiInput = []string{"ai-input"}
	aiTrain = []string{"ai-train"}
	anyAI   = []string{"ai-input", "ai-train"}
)

// contentUsage has the labels of every AIPREF draft, since sites keep old ones.
var contentUsage = vocabulary{headerUsage, []label{
	{"tdm", "n", nil}, {"all", "n", nil}, {"bots", "n", nil},
	{"search", "n", search},
	{"train-ai", "n", aiTrain}, {"train-genai", "n", aiTrain},
	{"ai-use", "n", aiInput}, {"ai-output", "n", aiInput}, {"inference", "n", aiInput},
	{"ai", "n", anyAI}, {"genai", "n", anyAI},
}, readUsage}

// contentSignal has Cloudflare's keys. use=immediate allows nothing to be kept,
// and keeping is what this crawler does, whatever its purposes.
var contentSignal = vocabulary{headerSignal, []label{
	{"search", "no", search}, {"ai-input", "no", aiInput}, {"ai-train", "no", aiTrain},
	{"use", "immediate", nil},
}, readSignal}

// readUsage reads a Structured Fields dictionary. A syntax error voids it all.
func readUsage(lines []string) map[string]string {
	dictionary, err := httpsfv.UnmarshalDictionary(lines)
	if err != nil {
		return nil
	}
	values := map[string]string{}
	for _, name := range dictionary.Names() {
		member, _ := dictionary.Get(name)
		item, _ := member.(httpsfv.Item)
		if token, ok := item.Value.(httpsfv.Token); ok {
			values[name] = string(token)
		}
	}
	return values
}

// readSignal reads a list of key=value in any letter case. A refusal wins over
// another value for the same key.
func readSignal(lines []string) map[string]string {
	values := map[string]string{}
	for pair := range strings.SplitSeq(strings.ToLower(strings.Join(lines, ",")), ",") {
		key, value, _ := strings.Cut(pair, "=")
		switch key, value = strings.TrimSpace(key), strings.TrimSpace(value); value {
		case "no", "immediate":
			values[key] = value
		case "yes", "reference", "full":
			values[key] = cmp.Or(values[key], value)
		}
	}
	return values
}

func (l label) String() string { return l.name + "=" + l.refusal }

func (l label) covers(bot Bot) bool {
	return l.purposes == nil || slices.ContainsFunc(bot.Purposes, func(p string) bool { return slices.Contains(l.purposes, p) })
}

// condense returns a statement of only the refusals in lines.
func (voc vocabulary) condense(lines []string) string {
	var refusals []string
	values := voc.read(lines)
	for _, l := range voc.labels {
		if values[l.name] == l.refusal {
			refusals = append(refusals, l.String())
		}
	}
	return strings.Join(refusals, ", ")
}

func (voc vocabulary) judgeHeader(lines []string, bot Bot) Verdict {
	if len(lines) == 0 {
		return Verdict{}
	}
	values := voc.read(lines)
	for _, l := range voc.labels {
		if values[l.name] == l.refusal && l.covers(bot) {
			return reserved(Usage, voc.header+": "+l.String())
		}
	}
	return Verdict{}
}

// judgeLines takes lines with the longest path first. For each label the longest
// path that mentions it decides, and a refusal wins a tie.
func (voc vocabulary) judgeLines(lines []robots.Preference, bot Bot) Verdict {
	decidedAt := map[string]int{}
	for _, line := range lines {
		values := voc.read([]string{line.Statement})
		for _, l := range voc.labels {
			value, mentioned := values[l.name]
			if !mentioned || decidedAt[l.name] > line.PathLength {
				continue
			}
			if value == l.refusal && l.covers(bot) {
				return reserved(Usage, fmt.Sprintf("robots.txt line %d: %s", line.Line, line.Rule))
			}
			decidedAt[l.name] = line.PathLength
		}
	}
	return Verdict{}
}

// JudgeRobots says whether a Content-Usage or Content-Signal line of robots.txt
// reserves u. A disallowed URL has no such preferences.
func JudgeRobots(r *robots.Rules, u weburl.URL, bot Bot) Verdict {
	// Content-Usage inherits nothing from shorter paths.
	usage := r.ContentUsage(u)
	if end := slices.IndexFunc(usage, func(p robots.Preference) bool { return p.PathLength < usage[0].PathLength }); end > 0 {
		usage = usage[:end]
	}
	v := contentUsage.judgeLines(usage, bot).And(contentSignal.judgeLines(r.ContentSignal(u), bot))
	if v.Reserved && !r.Check(u).Allowed {
		return Verdict{}
	}
	return v
}
