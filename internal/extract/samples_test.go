package extract

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/extract/skim"
	"github.com/galateo-crawler/galateo/internal/extract/vocab"
)

// facts flattens data into "property=value" texts, so that shapes which differ
// in wrapping and white space compare equal.
func facts(property string, value any, into map[string]bool) {
	switch v := value.(type) {
	case nil:
	case []any:
		for _, member := range v {
			facts(property, member, into)
		}
	case map[string]any:
		for key, member := range v {
			switch name, _ := vocab.Term(strings.TrimSpace(key)); name {
			case "@context", "@language", "@lang", "@url": // the last two are not JSON-LD
			case "@value", "@list":
				facts(property, member, into)
			case "value":
				if v["type"] != nil && v["properties"] == nil {
					name = "name" // extruct's word for the text of an item without properties
				}
				facts(name, member, into)
			case "query-input":
				if input, ok := member.(map[string]any); ok && input["valueRequired"] == true {
					member = fmt.Sprint("required name=", input["valueName"])
				}
				facts(name, member, into)
			case "type", "id":
				facts("@"+name, member, into)
			default:
				facts(name, member, into)
			}
		}
	default:
		text := strings.TrimSpace(skim.Unescape(fmt.Sprint(v)))
		if property == "@type" {
			text = vocab.TypeName(text)
		} else if name, ok := strings.CutPrefix(text, "schema:"); ok {
			text = vocab.Namespace + name
		}
		if text != "" {
			into[property+"="+strings.Join(strings.Fields(text), "")] = true
		}
	}
}

// missingFacts lists what expected states and the page's records do not.
func missingFacts(expected any, page Page, syntax Syntax) (missing []string) {
	want, found := map[string]bool{}, map[string]bool{}
	facts("", expected, want)
	for _, r := range page.Records {
		if r.Syntax == syntax {
			facts("", r.Data, found)
		}
	}
	for fact := range want {
		property, value, _ := strings.Cut(fact, "=")
		if !found[fact] && !found[property+"="+newBaseURL(page.Base).resolve(value)] {
			missing = append(missing, fact)
		}
	}
	return missing
}

func decodeJSON(text string) (value any, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// schemaNodes returns the nodes of expanded RDFa that have a schema.org type,
// with each reference to a URL replaced by that URL.
func schemaNodes(expanded any) (nodes []any) {
	for _, value := range Values(expanded) {
		node := value.(map[string]any)
		if types := typesOf(node); len(types) > 0 && isSchemaIRI(types[0]) {
			nodes = append(nodes, rewritten(node, func(_ string, value any) any {
				if ref, ok := value.(map[string]any); ok && idOf(ref) != "" {
					value = idOf(ref)
				}
				if strings.HasPrefix(scalarText(value), "_:") {
					return nil
				}
				return value
			}))
		}
	}
	return nodes
}

func TestExtructSamples(t *testing.T) {
	syntaxes := map[string]Syntax{"jsonld": JSONLD, "microdata": Microdata, "rdfa": RDFa}
	for _, row := range readTable(t, "markup", "extruct", "manifest.tsv") {
		t.Run(row["html"], func(t *testing.T) {
			page := readBothWays(t, readFile(t, "markup", "extruct", row["html"]), row["base_url"])
			require.Empty(t, page.Problems)
			expected, err := decodeJSON(string(readFile(t, "markup", "extruct", row["expected"])))
			require.NoError(t, err)
			syntax := syntaxes[strings.ReplaceAll(row["syntax"], "-", "")]
			require.NotEmpty(t, syntax)
			if syntax == RDFa {
				expected = schemaNodes(expected)
			}
			require.Empty(t, missingFacts(expected, page, syntax))
		})
	}
}

func TestSchemaOrgExamples(t *testing.T) {
	type example struct{ ID, Microdata, RDFa, JSONLD string }
	for _, e := range readLines[example](t, "markup", "schemaorg-examples.jsonl") {
		t.Run(e.ID, func(t *testing.T) {
			for _, markup := range []string{e.Microdata, e.RDFa} {
				page := readBothWays(t, []byte(markup), pageURL)
				require.Empty(t, page.Problems)
				document, err := Document([]byte(markup), "")
				require.NoError(t, err)
				found := toJSON(t, page.Records)
				for _, n := range document.Find(`[itemscope][itemtype], [vocab*="schema.org"][typeof], [vocab*="schema.org"] [typeof]`).Nodes {
					for iri := range strings.FieldsSeq(attributeText(n, "itemtype") + " " + attributeText(n, "typeof")) {
						if name := vocab.TypeName(iri); KnownType(name) {
							require.Contains(t, found, `"`+name+`"`)
						}
					}
				}
			}

			page := readBothWays(t, []byte(e.JSONLD), pageURL)
			require.Empty(t, page.Problems)
			document, err := Document([]byte(e.JSONLD), "")
			require.NoError(t, err)
			block := document.Find("script").First().Text()
			// A context of its own renames terms, which facts cannot follow.
			if expected, err := decodeJSON(block); err == nil && !ownContext.MatchString(block) {
				require.Empty(t, missingFacts(expected, page, JSONLD))
			}
		})
	}
}

var ownContext = regexp.MustCompile(`"@context"\s*:\s*[\[{]`)

func TestInvalidBlocksOfRealPages(t *testing.T) {
	type block struct{ File, Kind, Text string }
	for _, b := range readLines[block](t, "pages", "invalid-jsonld.jsonl") {
		t.Run(b.Kind+"/"+b.File, func(t *testing.T) {
			page := HTML([]byte(script(b.Text)), Options{URL: pageURL})
			switch b.Kind {
			case "empty":
				require.Equal(t, Page{Base: pageURL}, page)
			case "plain-text":
				require.Equal(t, Page{Base: pageURL, Problems: []string{"JSON-LD block 1: not JSON, and beyond repair"}}, page)
			default:
				require.Empty(t, page.Problems)
				require.Equal(t, strings.Count(b.Text, `"@type"`), strings.Count(toJSON(t, page.Records), `"@type"`))
			}
		})
	}
}
