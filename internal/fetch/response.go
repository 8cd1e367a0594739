package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"golang.org/x/sync/semaphore"

	"github.com/galateo-crawler/galateo/internal/header"
	"github.com/galateo-crawler/galateo/internal/reason"
	"github.com/galateo-crawler/galateo/internal/store"
)

const (
	// smallBody is what any response may take of memory without asking largeBodies.
	smallBody = 1 << 20
	// largeRoom is what all larger bodies may take together.
	largeRoom = 200 << 20
	// drainLimit is how much of an unwanted body is read to keep the connection.
	drainLimit = 64 << 10
)

// Oversize is the Limit of a response whose announced length is too much. None
// of it is read, and its body is ErrTooLarge.
const Oversize = -1

// ErrTooLarge says that a body went on past its limit.
var ErrTooLarge = errors.New("past the size limit")

var (
	// largeBodies bounds the bytes that many sites with huge bodies can take.
	largeBodies = semaphore.NewWeighted(largeRoom)
	errNoRoom   = errors.New("other large responses took all the room; it is asked for again")
	// Bodies as sent and as decoded differ in size, so they keep apart.
	rawBuffers     = sync.Pool{New: func() any { return new(bytes.Buffer) }}
	decodedBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}
	gzipReaders    = sync.Pool{New: func() any { return new(gzip.Reader) }}
)

// Response is what came of a request that took a lease. Its Outcome is OK for
// any 2xx, and the caller may refine that and Detail before finishing it.
type Response struct {
	store.Answer
	Lease  *store.Lease
	Header http.Header
	// Reused says that the connection had served before, so that a failure may
	// only mean that the site had just closed it.
	Reused bool

	raw     *bytes.Buffer
	limit   int
	cut     bool
	release []func()
}

// Release returns the body's memory. Nothing from Body or Stream may be used after it.
func (r *Response) Release() {
	for _, release := range r.release {
		release()
	}
	r.raw, r.release = nil, nil
}

func (r *Response) buffer(pool *sync.Pool) *bytes.Buffer {
	buffer := pool.Get().(*bytes.Buffer)
	buffer.Reset()
	r.release = append(r.release, func() {
		if buffer.Cap() <= 4*smallBody {
			pool.Put(buffer)
		}
	})
	return buffer
}

// read takes in the response, and says whether it was read to its end.
func (r *Response) read(ctx context.Context, resp *http.Response, limit func(*http.Response) int) (whole bool, err error) {
	r.Status, r.Header, r.Outcome = resp.StatusCode, resp.Header, classify(resp.StatusCode)
	if what, challenged := header.Challenge(resp.Header); challenged {
		r.Outcome, r.Detail = reason.Challenge, what
	}
	if r.Outcome == reason.OK {
		r.limit = limit(resp)
	}
	if r.limit == Oversize {
		r.raw, r.cut = new(bytes.Buffer), true
		return false, nil
	}
	if r.limit == 0 {
		if resp.ContentLength < 0 || resp.ContentLength > drainLimit {
			return resp.Body == http.NoBody, nil
		}
		_, err := io.Copy(io.Discard, resp.Body)
		return err == nil, nil
	}
	r.raw = r.buffer(&rawBuffers)
	r.raw.Grow(int(min(max(resp.ContentLength, 0), smallBody)) + bytes.MinRead)
	_, err = r.raw.ReadFrom(io.LimitReader(resp.Body, int64(min(r.limit, smallBody))+1))
	if err == nil && r.raw.Len() > smallBody && r.limit > smallBody {
		err = r.readLarge(ctx, resp)
	}
	r.Bytes, r.cut = r.raw.Len(), r.raw.Len() > r.limit
	return err == nil && !r.cut, err
}

// readLarge reads on past smallBody. It takes all that it may need at once, since
// a buffer that doubles leaves as much again to the collector.
func (r *Response) readLarge(ctx context.Context, resp *http.Response) error {
	size := int64(r.limit)
	if resp.ContentLength >= 0 {
		size = min(size, resp.ContentLength)
	}
	if largeBodies.Acquire(ctx, size) != nil {
		return errNoRoom
	}
	r.release = append(r.release, func() { largeBodies.Release(size) })
	r.raw = bytes.NewBuffer(append(make([]byte, 0, size+1+bytes.MinRead), r.raw.Bytes()...))
	_, err := r.raw.ReadFrom(io.LimitReader(resp.Body, int64(r.limit-smallBody)))
	return err
}

func classify(status int) reason.Reason {
	switch status {
	case http.StatusNotModified:
		return reason.NotModified
	case http.StatusNotFound, http.StatusGone:
		return reason.Gone
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusUnavailableForLegalReasons:
		return reason.Refused
	case http.StatusProxyAuthRequired:
		return reason.NetworkError // the proxy speaks, and the site was not reached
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

// HasBody reports whether the request's Limit asked for the body.
func (r *Response) HasBody() bool { return r.raw != nil }

// Stream returns the body with its content codings undone, without a limit.
func (r *Response) Stream() (io.Reader, error) {
	if r.limit == Oversize {
		return nil, fmt.Errorf("%w: Content-Length is %s", ErrTooLarge, r.Header.Get("Content-Length"))
	}
	var body io.Reader = bytes.NewReader(r.raw.Bytes())
	codings := strings.FieldsFunc(strings.ToLower(strings.Join(r.Header.Values("Content-Encoding"), ",")),
		func(c rune) bool { return c == ',' || c == ' ' })
	if len(codings) > 2 {
		return nil, errors.New("more than two content codings")
	}
	for _, coding := range slices.Backward(codings) {
		var err error
		switch {
		case coding == "identity" || r.raw.Len() == 0:
		case coding == "gzip" || coding == "x-gzip":
			reader := gzipReaders.Get().(*gzip.Reader)
			r.release = append(r.release, func() { gzipReaders.Put(reader) })
			// An inner layer could otherwise be inflated for ever to no output.
			if _, outermost := body.(*bytes.Reader); !outermost {
				body = io.LimitReader(body, int64(r.limit))
			}
			body, err = reader, reader.Reset(body)
		case coding == "deflate":
			body, err = zlib.NewReader(io.LimitReader(body, int64(r.limit)))
		default:
			err = errors.New("not known")
		}
		if err != nil {
			return nil, fmt.Errorf("content coding %q: %w", coding, err)
		}
	}
	return body, nil
}

// Body returns the decoded body. Past the limit it returns ErrTooLarge, with
// what came before.
func (r *Response) Body(limit int) ([]byte, error) {
	stream, err := r.Stream()
	if err != nil {
		return nil, err
	}
	body := r.raw
	if _, plain := stream.(*bytes.Reader); !plain {
		body = r.buffer(&decodedBuffers)
		_, err = body.ReadFrom(io.LimitReader(stream, int64(limit)+1))
	}
	if body.Len() > limit || r.cut {
		err = fmt.Errorf("%w of %d KiB", ErrTooLarge, limit>>10)
	}
	return body.Bytes(), err
}

// Cut reports whether the body as sent went on past the request's Limit.
func (r *Response) Cut() bool { return r.cut }
