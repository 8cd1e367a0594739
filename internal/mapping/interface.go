package mapping

import (
	"errors"
	"fmt"
	"net/url"

	"github.com/tidwall/gjson"

	"github.com/galateo-crawler/galateo/internal/extract"
)

// The formats of an Interface.
const (
	formatJSON   = "json"
	formatJSONLD = "json-ld"
	formatCSV    = "csv"
)

// Interface describes a site's JSON API or a provider's file.
type Interface struct {
	// Name tells a site's interfaces apart, and Every gives this one a schedule of its own.
	Name  string `toml:"name,omitempty" json:"-"`
	Every string `toml:"every,omitempty" json:"-"`
	// URL, Headers and Constants may hold dates and the variables of ForEach, and
	// the first two also {env:NAME}.
	URL     string            `toml:"url" json:"url"`
	Headers map[string]string `toml:"headers,omitempty" json:"headers,omitempty"`
	// ForEach is a list of tables, as TOML decodes one, or the name of a CSV file.
	ForEach any `toml:"for_each,omitempty" json:"-"`
	// Volatile lists properties whose changes are kept out of the feed.
	Volatile []string `toml:"volatile,omitempty" json:"-"`
	// Format is "json", "json-ld" or "csv". CSV without Fields is the offer file.
	Format string `toml:"format" json:"format"`
	// Items is the gjson path of the list in a JSON response.
	Items string `toml:"items,omitempty" json:"items,omitempty"`
	// Type is the records' schema.org type, Product by default.
	Type string `toml:"type,omitempty" json:"type,omitempty"`
	// Fields leads from field keys to gjson paths or to column names.
	Fields map[string]string `toml:"fields,omitempty" json:"fields,omitempty"`
	// Match leads from field keys to regular expressions, which take a part of the text.
	Match map[string]string `toml:"match,omitempty" json:"match,omitempty"`
	// Constants leads from field keys to values, used where Fields finds none.
	Constants map[string]string `toml:"constants,omitempty" json:"constants,omitempty"`
	// DecimalMark is "." or ",", and settles what 1.015 means.
	DecimalMark string `toml:"decimal_mark,omitempty" json:"decimal_mark,omitempty"`
	// Cents says that amounts are given in hundredths.
	Cents bool `toml:"cents,omitempty" json:"cents,omitempty"`
	// Next is the gjson path of the next page's URL.
	Next string `toml:"next,omitempty" json:"next,omitempty"`
	// Pace is a duration, and Credit the credit that the site asks for. The caller applies both.
	Pace   string `toml:"pace,omitempty" json:"pace,omitempty"`
	Credit string `toml:"credit,omitempty" json:"credit,omitempty"`
}

// Result is what one response of an Interface holds.
type Result struct {
	Records []extract.Record
	// Next is the absolute URL of the next page, if there is one.
	Next string
	// Problems names what was left out of a response that could be read otherwise.
	Problems []string
}

// Validate returns a *KeyError for the first key that is wrong.
func (i Interface) Validate() error {
	if err := i.validateRequests(); err != nil {
		return err
	}
	shape, err := i.compile()
	for _, property := range i.Volatile {
		if err == nil && (!propertyName.MatchString(property) || len(i.Fields) > 0 && shape.root.children[property] == nil) {
			err = keyErrorf("volatile", "%q is not a property of this interface's records; of a nested one, name the outermost", property)
		}
	}
	return err
}

func (i Interface) compile() (*shape, error) {
	given := map[string]bool{
		"items": i.Items != "", "type": i.Type != "", "fields": len(i.Fields) > 0, "constants": len(i.Constants) > 0,
		"decimal_mark": i.DecimalMark != "", "cents": i.Cents, "next": i.Next != "",
	}
	var unused []string
	switch i.Format {
	case formatJSON:
		if !given["fields"] {
			return nil, keyErrorf("fields", `format "json" needs at least one field`)
		}
	case formatJSONLD:
		unused = []string{"items", "type", "fields", "constants", "decimal_mark", "cents"}
	case formatCSV:
		unused = []string{"items", "next"}
	default:
		return nil, keyErrorf("format", `must be "json", "json-ld" or "csv"`)
	}
	for _, key := range unused {
		if given[key] {
			return nil, keyErrorf(key, "has no meaning for format %q", i.Format)
		}
	}
	return i.shape(i.Fields)
}

func (i Interface) shape(fields map[string]string) (*shape, error) {
	return newShape(i.Type, fields, i.Constants, i.Match, i.DecimalMark, i.Cents)
}

// Read makes records from the response to address. A response that is broken in
// any way is an error and has no records, so that it withdraws nothing.
func (i Interface) Read(body []byte, contentType, address string) (Result, error) {
	shape, err := i.compile()
	if err != nil {
		return Result{}, err
	}
	base, err := url.Parse(address)
	if err != nil {
		return Result{}, fmt.Errorf("file URL: %w", err)
	}
	if body, err = readText(body, contentType); err != nil {
		return Result{}, err
	}
	if i.Format == formatCSV {
		return i.readCSV(body, base)
	}
	root, err := parseJSON(body)
	if err != nil {
		return Result{}, err
	}
	var result Result
	if i.Format == formatJSON {
		result, err = i.readItems(root, shape, base)
	} else {
		result, err = readJSONLD(body, address)
	}
	if err == nil && i.Next != "" {
		result.Next, err = nextPage(root.Get(i.Next), base)
	}
	if err != nil {
		return Result{}, err
	}
	return result, nil
}

func (i Interface) readItems(root jsonItem, shape *shape, base *url.URL) (Result, error) {
	if found := root.at(i.Items); !found.IsArray() && !found.IsObject() {
		return Result{}, fmt.Errorf("no list at the items path %q", i.Items)
	}
	items := root.each(i.Items)
	if len(items) == 0 {
		return Result{}, nil
	}
	if len(items) > maxItems {
		return Result{}, errTooManyItems
	}
	return shape.records(items, base, extract.JSON).result()
}

func (b *batch) result() (Result, error) {
	if lost := b.lost(); lost != "" {
		return Result{}, fmt.Errorf("no item has %s; the mapping no longer fits", lost)
	}
	return Result{Records: b.records, Problems: b.problems()}, nil
}

func readJSONLD(body []byte, address string) (Result, error) {
	records, err := extract.JSONLDFile(body, address)
	if err != nil {
		return Result{}, err
	}
	for _, record := range records {
		if len(record.Types) > 0 {
			return Result{Records: records}, nil
		}
	}
	return Result{}, errors.New("the file holds no schema.org item with a @type")
}

// nextPage refuses a value that is no URL, since ending there would withdraw the later pages.
func nextPage(value gjson.Result, base *url.URL) (string, error) {
	if value.Type == gjson.Null || value.Type == gjson.False || value.String() == "" {
		return "", nil
	}
	next, err := base.Parse(clean(value.Str))
	if value.Type != gjson.String || err != nil {
		return "", errors.New("the value at the next path is not a URL")
	}
	return next.String(), nil
}
