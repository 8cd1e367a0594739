package reservation

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/robots"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// refused names the purposes for which judge reserves the page.
func refused(t *testing.T, judge func(Bot) Verdict) string {
	if judge(fooBot).Reserved {
		return "all"
	}
	var purposes []string
	for _, bot := range []Bot{trainer, asker, indexer} {
		if v := judge(bot); v.Reserved {
			require.Equal(t, Usage, v.Kind)
			purposes = append(purposes, bot.Purposes...)
		}
	}
	return strings.Join(purposes, " ")
}

func judgeRobots(lines, path string, bot Bot) Verdict {
	rules := robots.Parse([]byte("User-agent: *\n"+strings.ReplaceAll(lines, " · ", "\n")), bot.Token)
	return JudgeRobots(rules, weburl.MustParse("https://example.ch"+path), bot)
}

func TestStatementsInHeaderAndRobots(t *testing.T) {
	const usage, signal = "Content-Usage: ", "Content-signal: "
	for line, want := range map[string]string{
		usage + "train-ai=y,search=n": "search", usage + "train-ai=n;x=1": "ai-train", usage + "train-ai=n, train-ai=y": "",
		usage + "train-ai=no": "", usage + "train-ai=N": "", usage + `train-ai="n"`: "", usage + "train-ai": "",
		usage + "Train-AI=n, search=n": "", usage + "train-ai = n": "", usage + "train-ai=n,": "",
		usage + "train-ai=n; search=n": "ai-train", usage + "ai-use=n, other=n": "ai-input", usage + "genai=n": "ai-train ai-input",
		usage + "tdm=n": "all", usage + "all=n, search=y": "all", usage + "bots=n": "all",
		signal + "search=yes, ai-train=no, use=reference": "ai-train", signal + "search=yes,ai-train=no": "ai-train",
		signal + "AI-Input=No, other=no": "ai-input", signal + "ai-train=n": "", signal + "use=immediate": "all",
		signal + "search=no, ai-input=no, ai-train=no": "ai-train ai-input search",
	} {
		require.Equal(t, want, refused(t, func(bot Bot) Verdict { return judge(t, line, bot) }), line)
		require.Equal(t, want, refused(t, func(bot Bot) Verdict { return judgeRobots(line, "/a", bot) }), line)
	}
	require.False(t, judge(t, usage+"train-ai=n · "+usage+"train-ai=y", trainer).Reserved, "header lines form one dictionary")
}

func TestRobotsPreferences(t *testing.T) {
	for _, c := range [][3]string{
		{"Content-Usage: train-ai=n · Content-Usage: /ok/ train-ai=y", "/ok/a", ""},
		{"Content-Usage: train-ai=n · Content-Usage: /ok/ train-ai=y", "/a", "ai-train"},
		{"Content-Usage: /a train-ai=y · Content-Usage: /a\ttrain-ai=n # why", "/a", "ai-train"},
		{"Content-Usage: train-ai=n · Content-Usage: /a/ search=y", "/a/x", ""},
		{"Content-Usage: *.jpg$ train-ai=n", "/a.jpg", ""},
		{"Content-Usage: /*.jpg$ train-ai=n", "/a.jpg", "ai-train"},
		{"Content-Usage: train-ai=n · Allow: / · User-agent: FooBot · Allow: /", "/a", ""},
		{"Content-Usage: search=n · User-agent: Other · Content-Usage: all=n", "/a", "search"},
		{"Content-Usage: all=n · Disallow: /a", "/a", ""},
		{"# Content-Signal: ai-train=no", "/a", ""},
		{"Content-Signal: ai-train=no · Allow: / · User-agent: * · Disallow: /x", "/a", "ai-train"},
		{"Content-Signal: ai-train=no, search=no · Content-Signal: /blog/ search=yes", "/blog/a", "ai-train"},
		{"Content-Signal: /a search=yes · Content-Signal: /a search=no", "/a", "search"},
	} {
		require.Equal(t, c[2], refused(t, func(bot Bot) Verdict { return judgeRobots(c[0], c[1], bot) }), c[0])
	}
}

func TestAnyRefusalWinsAcrossCarriers(t *testing.T) {
	v := judgeRobots("Content-Usage: train-ai=y", "/", trainer).And(judge(t, "Content-Usage: train-ai=n", trainer))
	require.Equal(t, reserved(Usage, "Content-Usage: train-ai=n"), v)
	v = judgeRobots("Content-Signal: ai-train=no", "/", trainer).And(judge(t, "Content-Signal: ai-train=yes", trainer))
	require.Equal(t, reserved(Usage, "robots.txt line 2: Content-Signal: ai-train=no"), v)
}
