package mapping

import (
	"errors"
	"fmt"
	"regexp"
)

func (f *field) setMatch(expression string) (err error) {
	if f == nil || f.source == "" || len(f.children) > 0 {
		return errors.New("needs a key in fields that reads a text")
	}
	if f.match, err = regexp.Compile(expression); err == nil && f.match.NumSubexp() > 1 {
		return errors.New("may have one group, for the part to take; write the others as (?:…)")
	}
	return err
}

// read returns a field's values in an item. With an expression, those are the
// parts that it matches, or its group does.
func (f *field) read(it item, all bool) (values []any) {
	if f.match == nil {
		return it.values(f.source, all)
	}
	for _, value := range it.values(f.source, true) {
		for _, match := range f.match.FindAllStringSubmatch(fmt.Sprint(value), maxItems) {
			if part := clean(match[len(match)-1]); part != "" {
				if values = append(values, part); !all {
					return values
				}
			}
		}
	}
	return values
}
