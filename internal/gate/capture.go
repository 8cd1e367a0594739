package gate

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/galateo-crawler/galateo/internal/document"
	"github.com/galateo-crawler/galateo/internal/frontier"
	"github.com/galateo-crawler/galateo/internal/gunzip"
	"github.com/galateo-crawler/galateo/internal/header"
	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/robots"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

const (
	// smallBody is what any response may take of memory without asking largeBodies.
	smallBody = 1 << 20
	// largeRoom is what all larger bodies may take together.
	largeRoom = 200 << 20
	// drainLimit is how much of an unwanted body is read to keep the connection.
	drainLimit = 64 << 10
)

// oversize is the limit of a response whose announced length is too much. None of
// it is read.
const oversize = -1

var (
	// largeBodies bounds the bytes that many sites with huge bodies can take.
	largeBodies = semaphore.NewWeighted(largeRoom)
	errNoRoom   = errors.New("other large responses took all the room; it is asked for again")
	// Bodies as sent and as decoded differ in size, so they keep apart.
	rawBuffers     = sync.Pool{New: func() any { return new(bytes.Buffer) }}
	decodedBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}
	gzipReaders    = sync.Pool{New: func() any { return new(gunzip.Reader) }}
)

// Capture is what came of a request. It holds the host's lease until it is passed
// to Session.Finish. Its Outcome is OK for any 2xx, and the caller may refine that
// and Detail before.
type Capture struct {
	politeness.Answer
	Lease *politeness.Lease
	// At is when it ended, on the store's clock.
	At time.Time
	// Unstorable says that the store has refused what was decided on it.
	Unstorable bool
	// Reused says that the connection had served before, so that a failure may
	// only mean that the site had just closed it.
	Reused bool
	// Refresh is where a 200 sends its reader on to, if the caller has found that out.
	Refresh weburl.URL

	raw      *bytes.Buffer
	decoding *decoding
	limit    int
	cut      bool
	release  []func()
}

// Release returns the body's memory. Nothing from Bytes or Stream may be used after it.
func (c *Capture) Release() {
	for _, release := range c.release {
		release()
	}
	c.raw, c.decoding, c.release = nil, nil, nil
}

func (c *Capture) buffer(pool *sync.Pool) *bytes.Buffer {
	buffer := pool.Get().(*bytes.Buffer)
	buffer.Reset()
	c.release = append(c.release, func() {
		if buffer.Cap() <= 4*smallBody {
			pool.Put(buffer)
		}
	})
	return buffer
}

// read takes in the response, and says whether it was read to its end.
func (c *Capture) read(ctx context.Context, resp *http.Response, item frontier.Item) (whole bool, err error) {
	c.Status, c.Header, c.Outcome = resp.StatusCode, resp.Header, classify(resp.StatusCode)
	if what, challenged := header.Challenge(resp.Header); challenged {
		c.Outcome, c.Detail = reason.Challenge, what
	}
	if c.Outcome == reason.OK {
		c.limit = limit(item, resp)
	}
	if c.limit == oversize {
		c.raw, c.cut = new(bytes.Buffer), true
		return false, nil
	}
	if c.limit == 0 {
		if resp.ContentLength < 0 || resp.ContentLength > drainLimit {
			return resp.Body == http.NoBody, nil
		}
		_, err := io.Copy(io.Discard, resp.Body)
		return err == nil, nil
	}
	c.raw = c.buffer(&rawBuffers)
	c.raw.Grow(int(min(max(resp.ContentLength, 0), smallBody)) + bytes.MinRead)
	_, err = c.raw.ReadFrom(io.LimitReader(resp.Body, int64(min(c.limit, smallBody))+1))
	if err == nil && c.raw.Len() > smallBody && c.limit > smallBody {
		err = c.readLarge(ctx, resp)
	}
	c.Size, c.cut = c.raw.Len(), c.raw.Len() > c.limit
	if what, blocked := c.blockPage(); blocked {
		c.Outcome, c.Detail = reason.Challenge, what
	}
	return err == nil && !c.cut, err
}

// readLarge reads on past smallBody. It takes all that it may need at once, since
// a buffer that doubles leaves as much again to the collector.
func (c *Capture) readLarge(ctx context.Context, resp *http.Response) error {
	size := int64(c.limit)
	if resp.ContentLength >= 0 {
		size = min(size, resp.ContentLength)
	}
	if largeBodies.Acquire(ctx, size) != nil {
		return errNoRoom
	}
	c.release = append(c.release, func() { largeBodies.Release(size) })
	c.raw = bytes.NewBuffer(append(make([]byte, 0, size+1+bytes.MinRead), c.raw.Bytes()...))
	_, err := c.raw.ReadFrom(io.LimitReader(resp.Body, int64(c.limit-smallBody)))
	return err
}

func classify(status int) reason.Reason {
	switch status {
	case http.StatusNotModified:
		return reason.NotModified
	case http.StatusNotFound, http.StatusGone:
		return reason.Gone
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusUnavailableForLegalReasons:
		return reason.Refused
	case http.StatusProxyAuthRequired:
		return reason.NetworkError // a proxy speaks, so it is not the site's word on the URL
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return reason.Throttled
	}
	switch status / 100 {
	case 2:
		return reason.OK
	case 3:
		return reason.Redirected
	case 4:
		return reason.HTTPError
	}
	return reason.ServerError
}

// limit returns how many bytes of a 2xx response are read at most.
func limit(item frontier.Item, resp *http.Response) int {
	if _, isRuleFile := ruleFiles[item.Kind]; isRuleFile {
		return robots.MaxSize
	}
	switch most := document.Limit(item, resp.Header); {
	case resp.StatusCode != http.StatusOK:
		return 0
	case most > 0 && resp.ContentLength > int64(most):
		return oversize
	default:
		return most
	}
}

// Document returns the capture for an extractor.
func (c *Capture) Document(item frontier.Item) document.Capture {
	d := document.Capture{URL: item.URL, Kind: item.Kind, Header: c.Header, Now: c.At, Seed: item.Seed, Via: item.Via}
	if c.raw != nil {
		d.Body = c
	}
	return d
}
