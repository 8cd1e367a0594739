package profile

import "fmt"

// RenameError refuses a profile that would change the bot's name.
type RenameError struct{ From, To string }

func (e *RenameError) Error() string {
	return fmt.Sprintf("this store belongs to %s, and the profile names %s: use another store, or `starter profile apply --rename`", e.From, e.To)
}

// KeepsName returns a RenameError if b would take the place of a bot with another name of its own.
func (b Bot) KeepsName(before Bot) error {
	if before.Token != DefaultToken && before.Token != b.Token {
		return &RenameError{before.Token, b.Token}
	}
	return nil
}
