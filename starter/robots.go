package main

import (
	"bufio"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/galateo-crawler/galateo/internal/output"
	"github.com/galateo-crawler/galateo/internal/robots"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

type robotsCommand struct {
	File  string   `arg:"" help:"A robots.txt file."`
	URLs  []string `arg:"" optional:"" name:"url" help:"URLs or paths. Without any, they are read from standard input."`
	Agent *string  `placeholder:"TOKEN" help:"The bot's token. Default: the profile's."`
}

func (*robotsCommand) Help() string {
	return "Example:\n\n  starter robots robots.txt https://example.ch/tarife/ --agent ParkonautBot"
}

type robotsVerdict struct {
	URL     string `json:"url"`
	Allowed bool   `json:"allowed"`
	Rule    string `json:"rule"`
}

var robotsColumns = []output.Column[robotsVerdict]{
	{Name: "url", Value: func(v robotsVerdict) string { return v.URL }},
	{Name: "allowed", Value: func(v robotsVerdict) string { return strconv.FormatBool(v.Allowed) }},
	{Name: "rule", Value: func(v robotsVerdict) string { return v.Rule }},
}

// readInput reads up to limit+1 bytes of a file that the user named.
func readInput(path string, limit int) ([]byte, error) {
	file, err := openInput(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(limit)+1))
}

// asText decodes a file by its byte order mark, if it has one.
func asText(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

func (c *robotsCommand) Run(s *session) error {
	body, err := readInput(c.File, robots.MaxSize)
	if err != nil {
		return err
	}
	if c.Agent == nil {
		p, err := s.profileToRead()
		if err != nil {
			return err
		}
		c.Agent = &p.Bot.Token
	}
	rules := robots.Parse(body, *c.Agent)
	if rules.Truncated() {
		say("Only the first 512 KiB of %s count.", c.File)
	}
	bad := 0
	err = printAll(s, robotsColumns, func(yield func(robotsVerdict) error) error {
		check := func(url string) error {
			verdict, err := rules.CheckRaw(url)
			if err != nil {
				bad++
				say("%s: %v", weburl.Redact(url), err)
				return nil
			}
			return yield(robotsVerdict{url, verdict.Allowed, verdict.Rule})
		}
		var failures []error
		for _, url := range c.URLs {
			failures = append(failures, check(url))
		}
		if len(c.URLs) > 0 {
			return errors.Join(failures...)
		}
		lines := bufio.NewScanner(asText(os.Stdin))
		lines.Buffer(nil, 1<<20)
		for lines.Scan() {
			if url := strings.TrimSpace(lines.Text()); url != "" {
				if err := check(url); err != nil {
					return err
				}
			}
		}
		return lines.Err()
	})
	if err == nil && bad > 0 {
		err = usageError("%s could not be read", count(bad, "URL"))
	}
	return err
}
