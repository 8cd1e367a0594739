package mapping

import "fmt"

// KeyError names the key of a Rule or Interface that is wrong.
type KeyError struct {
	Key string // "each", or "fields.offers.price" for an entry of a table
	Err error
}

func (e *KeyError) Error() string { return e.Key + ": " + e.Err.Error() }
func (e *KeyError) Unwrap() error { return e.Err }

func keyErrorf(key, format string, args ...any) error {
	return &KeyError{Key: key, Err: fmt.Errorf(format, args...)}
}
