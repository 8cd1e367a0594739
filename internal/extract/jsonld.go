package extract

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/piprate/json-gold/ld"

	"github.com/galateo-crawler/galateo/internal/extract/jsonrepair"
	"github.com/galateo-crawler/galateo/internal/extract/vocab"
)

var (
	errBeyondRepair = errors.New("not JSON, and beyond repair")
	errCutOff       = errors.New("the JSON is cut off before its end")
)

// JSONLDFile reads a stand-alone JSON-LD document that was found at url. Unlike
// a block in a page it is not repaired, and gives all its records or an error.
func JSONLDFile(body []byte, url string) ([]Record, error) {
	text := string(Decode(body, ""))
	r := newReading(url, len(text), maxFileValues)
	err := guarded(func() error {
		if strings.TrimSpace(text) == "" {
			return errors.New("the file is empty")
		}
		document, err := r.parseJSON(text)
		if err != nil {
			return err
		}
		switch document.(type) {
		case map[string]any, []any:
			return r.jsonLD(document)
		}
		return errors.New("the file holds neither an object nor an array")
	})
	if err != nil {
		return nil, fmt.Errorf("read JSON-LD: %w", err)
	}
	return r.records, nil
}

func (r *reading) jsonLDBlock(text string) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	document, err := r.parseJSON(text)
	if err != nil && !errors.Is(err, errValues) {
		document, err = r.parseJSON(jsonrepair.Repair(text))
	}
	switch {
	case err == nil:
		return r.jsonLD(document)
	case errors.Is(err, errValues), errors.Is(err, errNesting):
		return err
	}
	return errBeyondRepair
}

// parseJSON keeps numbers' digits. Its errors do not quote the text.
func (r *reading) parseJSON(text string) (document any, err error) {
	if err := checkJSONSize(text, r.values); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&document)
	offset := decoder.InputOffset()
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset - 1
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errCutOff
	} else if err == nil && strings.TrimSpace(text[offset:]) == "" {
		return document, nil
	}
	return nil, fmt.Errorf("not valid JSON at line %d", 1+strings.Count(text[:offset], "\n"))
}

// checkJSONSize refuses text before it is decoded into many times its size.
func checkJSONSize(text string, maxValues int) error {
	objects, arrays, values, inString := 0, 0, 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			inString = !inString
		case c == '\\':
			i++
		case inString:
		case c == '{':
			objects, values = objects+1, values+1
		case c == '[':
			arrays, values = arrays+1, values+1
		case c == '}':
			objects--
		case c == ']':
			arrays--
		case c == ',':
			values++
		}
		if objects > maxNesting || arrays > maxNesting+2 { // the document and its repair may each add one
			return errNesting
		}
	}
	if values > maxValues {
		return errValues
	}
	return nil
}

// jsonLD adds the records of a document: all of them, or none.
func (r *reading) jsonLD(document any) error {
	before, base := len(r.records), r.base
	defer func() { r.base = base }() // a context may set its own
	document, err := r.tidy(document, vocab.Context())
	if err != nil {
		return err
	}
	expanded, err := ld.NewJsonLdApi().Expand(vocab.Context(), "", document, expandOptions, false, nil)
	if err != nil {
		if invalid, ok := errors.AsType[*ld.JsonLdError](err); ok {
			return fmt.Errorf("not valid JSON-LD: %s", invalid.Code) // its details quote the page
		}
		return errors.New("not valid JSON-LD")
	}
	if err = r.emitNodes(expanded); err != nil {
		r.records = r.records[:before]
	}
	return err
}

var expandOptions = &ld.JsonLdOptions{ProcessingMode: ld.JsonLd_1_1}

// emitNodes makes a record of each top-level node and member of a graph.
func (r *reading) emitNodes(expanded any) error {
	for _, value := range Values(expanded) {
		node, _ := value.(map[string]any)
		members := slices.Concat(Values(node["@graph"]), Values(node["@included"]))
		delete(node, "@graph")
		delete(node, "@included")
		item, err := r.compact(node)
		if err != nil {
			return err
		}
		r.emit(item, JSONLD)
		if err := r.emitNodes(members); err != nil {
			return err
		}
	}
	return nil
}

// compact turns an expanded node into the record shape. json-gold's own
// compaction takes ten times as long as expansion, and makes URLs relative.
func (r *reading) compact(node map[string]any) (map[string]any, error) {
	item := make(map[string]any, len(node))
	// In order, because several spellings of a term may add to one property.
	for _, iri := range propertiesOf(node) {
		property, _ := vocab.Term(iri)
		if iri == "@index" || iri == "@language" || property != iri && strings.HasPrefix(property, "@") {
			continue
		}
		if err := r.addExpanded(item, property, node[iri]); err != nil {
			return nil, err
		}
	}
	return item, nil
}

func (r *reading) addExpanded(item map[string]any, property string, expanded any) error {
	switch v := expanded.(type) {
	case []any:
		for _, member := range v {
			if err := r.addExpanded(item, property, member); err != nil {
				return err
			}
		}
		return nil
	case map[string]any:
		if literal, ok := v["@value"]; ok {
			if tag := scalarText(v["@language"]); tag != "" && property == "name" {
				if r.nameLanguages == nil {
					r.nameLanguages = map[string]string{}
				}
				r.nameLanguages[strings.TrimSpace(scalarText(literal))] = strings.ToLower(tag)
			}
			return r.addExpanded(item, property, literal)
		} else if list, ok := v["@list"]; ok {
			return r.addExpanded(item, property, list)
		}
		nested, err := r.compact(v)
		if err != nil {
			return err
		}
		return r.add(item, property, nested)
	case string:
		if property == "@type" {
			return r.addType(item, v)
		}
	}
	return r.add(item, property, expanded)
}
