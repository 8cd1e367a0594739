package public

import (
	"io"
	"regexp"
	"strings"
)

var (
	// markup matches what CommonMark and its common extensions could read as
	// syntax anywhere in a line.
	markup = regexp.MustCompile("[\\\\`*_\\[\\]<>&#|~{}$]")
	// listMarker matches what is syntax only at the start of a line.
	listMarker = regexp.MustCompile(`^(\d*)([-+=.)])`)
	whiteSpace = regexp.MustCompile(`[\s\p{Cc}]+`)
	backticks  = regexp.MustCompile("`+")

	destinationEscaper = strings.NewReplacer("<", "%3C", ">", "%3E", `\`, "%5C", "&", "&amp;", "\n", "", "\r", "")
)

func writeMarkdown(w io.Writer, p page) error {
	parts := []string{"# " + markdownLine(text(p.Title))}
	for _, l := range p.Lead {
		parts = append(parts, markdownLine(l))
	}
	for _, s := range p.Sections {
		parts = append(parts, "## "+markdownLine(text(s.Heading)))
		for _, b := range s.Blocks {
			parts = append(parts, markdownBlock(b))
		}
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n\n")+"\n")
	return err
}

func markdownBlock(b block) string {
	switch {
	case b.Code != "":
		fence := fenceFor(b.Code, 3)
		return fence + "\n" + b.Code + "\n" + fence
	case b.List != nil:
		items := make([]string, len(b.List))
		for i, item := range b.List {
			items[i] = "- " + markdownLine(item)
		}
		return strings.Join(items, "\n")
	}
	return markdownLine(b.Paragraph)
}

func markdownLine(l line) string {
	var out strings.Builder
	for _, s := range l {
		flat := whiteSpace.ReplaceAllString(s.Text, " ")
		escaped := markup.ReplaceAllString(flat, `\$0`)
		switch {
		case s.Code:
			fence := fenceFor(flat, 1)
			if len(fence) > 1 {
				flat = " " + flat + " "
			}
			out.WriteString(fence + flat + fence)
		case s.Link != "":
			out.WriteString("[" + escaped + "](<" + destinationEscaper.Replace(s.Link) + ">)")
		default:
			out.WriteString(escaped)
		}
	}
	return listMarker.ReplaceAllString(strings.TrimSpace(out.String()), `$1\$2`)
}

// fenceFor returns a run of backticks that nothing in content can close.
func fenceFor(content string, shortest int) string {
	for _, run := range backticks.FindAllString(content, -1) {
		shortest = max(shortest, len(run)+1)
	}
	return strings.Repeat("`", shortest)
}
