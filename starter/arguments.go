package main

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// gatherSeeds moves a crawl's flags behind its URLs, since the parser takes only
// one unbroken run of them and people write `crawl URL --depth 1 URL`.
func gatherSeeds(app *kong.Application, args []string) []string {
	takesValue := map[string]bool{}
	crawl := app.Children[slices.IndexFunc(app.Children, func(n *kong.Node) bool { return n.Name == "crawl" })]
	for _, flag := range slices.Concat(app.Flags, crawl.Flags) {
		takesValue["--"+flag.Name] = !flag.IsBool()
	}
	var words, flags []string
	for i, arg := range args {
		if strings.HasPrefix(arg, "-") || i > 0 && takesValue[args[i-1]] {
			flags = append(flags, arg)
		} else {
			words = append(words, arg)
		}
	}
	if len(words) == 0 || words[0] != crawl.Name || slices.Contains(flags, "--") {
		return args
	}
	return append(words, flags...)
}
