package frontier

import "github.com/galateo-crawler/galateo/internal/reason"

const (
	// maxAttempts bounds the requests for one item, whatever their causes.
	maxAttempts = 12
	// retryStreak is the row of failures at which retries that were put off are
	// dropped. They come back to back, and would make a sound host look down.
	retryStreak = 2
)

// Again returns the item for another attempt after a failed one, and false if it
// has had them all. It comes at once or, with Failed set, last of all. reused says
// that the connection had served before, which the site may just have closed.
func (item Item) Again(outcome reason.Reason, reused bool) (Item, bool) {
	item.Attempts, item.Failed = item.Attempts+1, ""
	switch {
	case outcome == reason.Throttled:
		return item, item.Attempts < maxAttempts
	case outcome == reason.NetworkError && reused:
		return item, item.Attempts < 3
	}
	item.Failed = outcome
	return item, item.Attempts < 2 && (outcome == reason.ServerError || outcome == reason.Timeout || outcome == reason.NetworkError)
}

// NotWorthRetrying reports whether an attempt that was put off is dropped, given
// the host's failures in a row.
func (item Item) NotWorthRetrying(failures int) bool {
	return item.Failed != "" && failures >= retryStreak && item.Kind != Interface
}
