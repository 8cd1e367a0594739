package subresource

import (
	"bytes"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// bareText is how many bytes of text any page may show and still count as empty, as with "Loading…".
	bareText = 80
	// MaxShellText is the same for a page with an empty mount point between its menu and its footer.
	MaxShellText = 1500
)

// mountPoints are the IDs and names of the elements that applications are drawn into.
var mountPoints = []string{"app", "root", "app-root", "application", "react-root", "__next", "__nuxt", "___gatsby"}

// IsShell reports whether a page looks like the empty shell of an application,
// which its scripts fill. It reads no further than a page's first words.
func IsShell(page []byte) bool {
	var text int
	var scripted, mount, justOpened, unseen bool
	tokens := html.NewTokenizer(bytes.NewReader(page))
	for text <= MaxShellText {
		switch tokens.Next() {
		case html.ErrorToken:
			return scripted && (mount || text <= bareText)
		case html.TextToken:
			if shown := len(bytes.TrimSpace(tokens.Raw())); shown > 0 && !unseen {
				text, justOpened = text+shown, false
			}
		case html.StartTagToken:
			name, _ := tokens.TagName()
			tag := atom.Lookup(name)
			justOpened = slices.Contains(mountPoints, string(name))
			attrs := attributes(tokens)
			justOpened = justOpened || slices.Contains(mountPoints, attrs["id"])
			unseen = tag == atom.Script || tag == atom.Style || tag == atom.Noscript || tag == atom.Title
			if _, kind := loads(tag, attrs); tag == atom.Script && kind == Script {
				scripted = true
			}
		case html.EndTagToken:
			mount, justOpened, unseen = mount || justOpened, false, false
		}
	}
	return false
}
