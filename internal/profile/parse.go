package profile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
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

// Load reads the profile file at path, and the files beside it that it names.
func Load(path string) (Profile, error) {
	text, err := readFile(path)
	if err != nil {
		return Profile{}, &Error{Err: fmt.Errorf("profile: %w", err)}
	}
	p, err := parseNew(text, func(name string) ([]byte, error) {
		if !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(path), name)
		}
		return readFile(name)
	})
	if err != nil {
		return Profile{}, fmt.Errorf("profile %s: %w", path, err)
	}
	return p, nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), MaxSize+1))
	if err == nil && len(text) > MaxSize {
		err = fmt.Errorf("%s: larger than 4 MiB", path)
	}
	return text, err
}

// Parse reads a profile over the defaults. Every error is an *Error.
func Parse(text []byte) (Profile, error) { return parse(text, nil) }

func parse(text []byte, readFile func(name string) ([]byte, error)) (Profile, error) {
	var plain map[string]any
	if err := toml.Unmarshal(text, &plain); err != nil {
		return Profile{}, decodeError(err, text)
	}
	var c checker
	if c.kinds("", plain, reflect.TypeFor[Profile]()); c.fault != nil {
		return Profile{}, c.fault.placed(text)
	}
	p, err := decode(text)
	if _, unknownKey := errors.AsType[*toml.StrictMissingError](err); err != nil && !unknownKey {
		// The decoder takes a table for a list of one, but not if it is written inline.
		if inFull, marshalErr := toml.Marshal(plain); marshalErr == nil {
			if again, againErr := decode(inFull); againErr == nil {
				p, err = again, nil
			} else if unknown, ok := errors.AsType[*toml.StrictMissingError](againErr); ok {
				return Profile{}, &Error{Key: strings.Join(unknown.Errors[0].Key(), "."), Err: errors.New("unknown key")}
			}
		}
	}
	if err != nil {
		return Profile{}, decodeError(err, text)
	}
	if fault := p.readRows(readFile); fault != nil {
		return Profile{}, fault.placed(text)
	}
	for i := range p.Sites {
		p.Sites[i].expand()
		if urls := p.Sites[i].URLs(); p.Sites[i].Name == "" && len(urls) > 0 {
			p.Sites[i].Name = urls[0].Host()
		}
	}
	if fault := p.validate(); fault != nil {
		return Profile{}, fault.placed(text)
	}
	return p, nil
}

func decode(text []byte) (Profile, error) {
	p := Default()
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&p)
	return p, err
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
		lines[path], lines[strings.Replace(path, ".interface[1]", ".interface", 1)] = line, line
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
