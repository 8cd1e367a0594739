package console

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/galateo-crawler/galateo/internal/store"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

const (
	pageSize = 50
	// lastPage bounds the rows that the database has to skip.
	lastPage = 200
)

// listing is one page of a searchable list.
type listing[T any] struct {
	Rows []T
	// Text and Host are the search.
	Text, Host string
	Page       int
	// Previous and Next are links, where there is such a page.
	Previous, Next string
	// Cut says that rows follow the last page.
	Cut bool
}

// list fills the page that a request asks for. load may return one row more
// than fits, which shows that another page follows.
func list[T any](r *http.Request, load func(store.Filter) ([]T, error)) (l listing[T], err error) {
	l = listing[T]{Text: field(r, "q"), Page: 1}
	if text := field(r, "page"); text != "" {
		if l.Page, err = strconv.Atoi(text); err != nil || l.Page < 1 || l.Page > lastPage {
			return l, refusal{http.StatusBadRequest, fmt.Sprintf("The page must be a number from 1 to %d.", lastPage)}
		}
	}
	if text := field(r, "host"); text != "" {
		if l.Host, err = parseHost(text); err != nil {
			return l, err
		}
	}
	l.Rows, err = load(store.Filter{Text: l.Text, Host: l.Host, Limit: pageSize + 1, Offset: (l.Page - 1) * pageSize})
	link := func(page int) string {
		query := r.URL.Query()
		query.Set("page", strconv.Itoa(page))
		return "?" + query.Encode()
	}
	if l.Page > 1 {
		l.Previous = link(l.Page - 1)
	}
	if len(l.Rows) > pageSize {
		if l.Rows, l.Cut = l.Rows[:pageSize], l.Page == lastPage; !l.Cut {
			l.Next = link(l.Page + 1)
		}
	}
	return l, err
}

func parseHost(text string) (string, error) {
	host, err := weburl.ParseHost(text)
	if err != nil {
		return "", refusal{http.StatusBadRequest, fmt.Sprintf("%q is not a host: %v.", weburl.Redact(text), err)}
	}
	return host, nil
}

// into returns a function for the store's streams that collects their rows.
func into[T any](rows *[]T) func(T) error {
	return func(row T) error {
		*rows = append(*rows, row)
		return nil
	}
}
