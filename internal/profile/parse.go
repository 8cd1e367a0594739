package profile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the largest profile that is read.
const MaxSize = 4 << 20

// Error is a fault in a profile, with its place.
type Error struct {
	Line int
	Key  string
	Err  error
}

func (e *Error) Error() string {
	text := e.Err.Error()
	if e.Key != "" {
		text = e.Key + ": " + text
	}
	if e.Line > 0 {
		text = fmt.Sprintf("line %d: %s", e.Line, text)
	}
	return text
}

func (e *Error) Unwrap() error { return e.Err }

// Load reads the profile file at path.
func Load(path string) (Profile, error) {
	file, err := os.Open(path)
	if err != nil {
		return Profile{}, &Error{Err: fmt.Errorf("profile: %w", err)}
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), MaxSize+1))
	if err == nil && len(text) > MaxSize {
		err = errors.New("larger than 4 MiB")
	}
	if err != nil {
		return Profile{}, &Error{Err: fmt.Errorf("profile %s: %w", path, err)}
	}
	p, err := ParseNew(text)
	if err != nil {
		return Profile{}, fmt.Errorf("profile %s: %w", path, err)
	}
	return p, nil
}

// Parse reads a profile over the defaults. Every error is an *Error.
func Parse(text []byte) (Profile, error) {
	var plain map[string]any
	if err := toml.Unmarshal(text, &plain); err != nil {
		return Profile{}, decodeError(err, text)
	}
	var c checker
	if c.kinds("", plain, reflect.TypeFor[Profile]()); c.fault != nil {
		return Profile{}, c.fault.placed(text)
	}
	p := Default()
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&p); err != nil {
		return Profile{}, decodeError(err, text)
	}
	for i, site := range p.Sites {
		if urls := site.URLs(); site.Name == "" && len(urls) > 0 {
			p.Sites[i].Name = urls[0].Host()
		}
	}
	if fault := p.validate(); fault != nil {
		return Profile{}, fault.placed(text)
	}
	return p, nil
}

func (e *Error) placed(text []byte) *Error {
	e.Line = lineOf(keyLines(text), e.Key)
	return e
}

// TOML returns the profile with every default written out.
func (p Profile) TOML() ([]byte, error) { return toml.Marshal(p) }

func decodeError(err error, text []byte) *Error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		return &Error{line, strings.Join(first.Key(), "."), errors.New("unknown key")}
	}
	fault := &Error{Err: errors.New(strings.TrimPrefix(err.Error(), "toml: "))}
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		fault.Line, _ = decode.Position()
		for key, line := range keyLines(text) {
			if line == fault.Line && len(key) > len(fault.Key) {
				fault.Key = key
			}
		}
	}
	return fault
}

// keyLines maps keys such as "site[2].pace" to the line they stand on.
func keyLines(text []byte) map[string]int {
	lines, entries := map[string]int{}, map[string]int{}
	var parser unstable.Parser
	parser.Reset(text)
	table, line, counted := "", 1, 0
	for parser.NextExpression() {
		expression := parser.Expression()
		path := ""
		if expression.Kind == unstable.KeyValue {
			path = table
		}
		for keys := expression.Key(); keys.Next(); {
			offset := int(keys.Node().Raw.Offset)
			line, counted = line+bytes.Count(text[counted:offset], []byte("\n")), offset
			path = strings.TrimPrefix(path+"."+strings.ToLower(string(keys.Node().Data)), ".")
			if expression.Kind == unstable.ArrayTable && keys.IsLast() {
				entries[path]++
			}
			if entries[path] > 0 {
				path += "[" + strconv.Itoa(entries[path]) + "]"
			}
		}
		if expression.Kind != unstable.KeyValue {
			table = path
		}
		lines[path] = line
	}
	return lines
}

// lineOf returns the line of key or, where it is left out, of its table.
func lineOf(lines map[string]int, key string) int {
	key = strings.ToLower(key)
	for key != "" && lines[key] == 0 {
		key = key[:max(strings.LastIndex(key, "."), 0)]
	}
	return lines[key]
}
