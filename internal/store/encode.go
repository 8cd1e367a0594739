package store

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/galateo-crawler/galateo/internal/weburl"
)

// asJSON marks an argument, or a pointer to scan into, as JSON text.
type asJSON struct{ value any }

func (t *tx) encode(args []any) []any {
	for i, arg := range args {
		switch v := arg.(type) {
		case string:
			if text := cleanText(v); text != v {
				args[i] = text
			}
		case time.Time:
			args[i] = millis(v)
		case time.Duration:
			args[i] = v.Milliseconds()
		case weburl.URL:
			args[i] = v.String()
		case asJSON:
			args[i] = t.marshal(v.value)
		}
	}
	return args
}

// marshal returns JSON text, and "" for what is empty.
func (t *tx) marshal(value any) string {
	text, err := json.Marshal(value)
	t.fail(err)
	if string(text) == "{}" || string(text) == "null" {
		return ""
	}
	return string(text)
}

// cleanText removes what PostgreSQL refuses in text.
func cleanText(s string) string {
	if utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 {
		return s
	}
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "")
}

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// decoder scans the types that encode stores as numbers or text.
type decoder struct{ dest any }

func decoders(dest []any) []any {
	for i, d := range dest {
		switch d.(type) {
		case *time.Time, *time.Duration, *weburl.URL, *json.RawMessage, asJSON:
			dest[i] = &decoder{d}
		}
	}
	return dest
}

// Scan implements sql.Scanner. NULL, 0 and "" all give the zero value.
func (d *decoder) Scan(src any) error {
	number, _ := src.(int64)
	text, _ := src.(string)
	switch dest := d.dest.(type) {
	case *time.Time:
		*dest = time.Time{}
		if number != 0 {
			*dest = time.UnixMilli(number).UTC()
		}
	case *time.Duration:
		*dest = time.Duration(number) * time.Millisecond
	case *json.RawMessage:
		*dest = nil
		if text != "" {
			*dest = json.RawMessage(text)
		}
	case *weburl.URL:
		if *dest = (weburl.URL{}); text != "" {
			return dest.UnmarshalText([]byte(text))
		}
	case asJSON:
		if text != "" {
			return json.Unmarshal([]byte(text), dest.value)
		}
	default:
		return fmt.Errorf("cannot scan into %T", dest)
	}
	return nil
}
