package store

import (
	"errors"
	"time"
)

// Place is where a listing stands. It stays valid when its item goes.
type Place struct {
	// Key is a page's key or an entity's name, and Position an item's on its
	// page, or an entry's in the feed.
	Key      string `json:"k,omitempty"`
	Position int64  `json:"n,omitempty"`
	ID       string `json:"i,omitempty"`
	// ReadAt is when the page had last been read.
	ReadAt time.Time `json:"t,omitzero"`
}

// Window keeps a listing to the items after a place, which an index finds at any
// depth. The listing moves the place along.
type Window struct {
	Place Place
	// Room is how many items it still takes.
	Room int
	// More says that an item found no room.
	More bool
}

var errWindowFull = errors.New("the window is full")

// take reports whether the item at a place is listed. Without a window, all are.
func (w *Window) take(place Place) bool {
	if w == nil {
		return true
	}
	if w.More = w.Room == 0; !w.More {
		w.Place, w.Room = place, w.Room-1
	}
	return !w.More
}

// resume returns the place to go on after. The items of a page that has been read
// since may have shifted, so that page begins anew and none of them is missed.
func (w *Window) resume(t *tx) Place {
	var readAt time.Time
	if t.row(`SELECT fetched_at FROM pages WHERE key = ?`, w.Place.Key)(&readAt); !readAt.Equal(w.Place.ReadAt) {
		return Place{Key: w.Place.Key, Position: -1}
	}
	return w.Place
}

func (p Place) follows(other Place) bool {
	if p.Key != other.Key {
		return p.Key > other.Key
	}
	return p.Position > other.Position || p.Position == other.Position && p.ID > other.ID
}

// inPageOrder ends a query of shown_offers or shown_records.
func (f Filter) inPageOrder(t *tx, w where) (query string, args []any) {
	paging := f.paging()
	if f.Window != nil {
		// The key is named twice, so that the index of either table can start there.
		after := f.Window.resume(t)
		w.add(true, `page_key >= ? AND (page, position, id) > (?, ?, ?)`, after.Key, after.Key, after.Position, after.ID)
		paging = limit(f.Window.Room + 1)
	}
	order := `page`
	if f.Host != "" {
		order = `page_key`
	}
	return w.String() + `ORDER BY ` + order + `, position, id` + paging, w.args
}
