package public

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string

	pageTemplate = template.Must(template.New("page").
			Funcs(template.FuncMap{"style": func() template.CSS { return template.CSS(pageCSS) }}).
			Parse(pageHTML))

	styleHash = sha256.Sum256([]byte(pageCSS))
	// contentSecurityPolicy admits the page's own style sheet and nothing else.
	contentSecurityPolicy = "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(styleHash[:]) +
		"'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

func writeHTML(w io.Writer, p page) error { return pageTemplate.Execute(w, p) }
