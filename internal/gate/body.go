package gate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"

	"github.com/galateo-crawler/galateo/internal/document"
)

// Stream returns the body with its content codings undone, without a limit.
func (c *Capture) Stream() (io.Reader, error) {
	if c.limit == oversize {
		return nil, fmt.Errorf("%w: Content-Length is %s", document.ErrTooLarge, c.Header.Get("Content-Length"))
	}
	var body io.Reader = bytes.NewReader(c.raw.Bytes())
	codings := strings.FieldsFunc(strings.ToLower(strings.Join(c.Header.Values("Content-Encoding"), ",")),
		func(char rune) bool { return char == ',' || char == ' ' })
	if len(codings) > 2 {
		return nil, errors.New("more than two content codings")
	}
	for _, coding := range slices.Backward(codings) {
		var err error
		switch {
		case coding == "identity" || c.raw.Len() == 0:
		case coding == "gzip" || coding == "x-gzip":
			reader := gzipReaders.Get().(*gzip.Reader)
			c.release = append(c.release, func() { gzipReaders.Put(reader) })
			// An inner layer could otherwise be inflated for ever to no output.
			if _, outermost := body.(*bytes.Reader); !outermost {
				body = io.LimitReader(body, int64(c.limit))
			}
			body, err = reader, reader.Reset(body)
		case coding == "deflate":
			body, err = zlib.NewReader(io.LimitReader(body, int64(c.limit)))
		default:
			err = errors.New("not known")
		}
		if err != nil {
			return nil, fmt.Errorf("content coding %q: %w", coding, err)
		}
	}
	return body, nil
}

// Bytes returns the decoded body. Past the limit it returns document.ErrTooLarge, with
// what came before.
func (c *Capture) Bytes(limit int) ([]byte, error) {
	stream, err := c.Stream()
	if err != nil {
		return nil, err
	}
	body := c.raw
	if _, plain := stream.(*bytes.Reader); !plain {
		body = c.buffer(&decodedBuffers)
		_, err = body.ReadFrom(io.LimitReader(stream, int64(limit)+1))
	}
	if body.Len() > limit || c.cut {
		err = fmt.Errorf("%w of %d KiB", document.ErrTooLarge, limit>>10)
	}
	return body.Bytes(), err
}

// Cut reports whether the body as sent went on past its limit.
func (c *Capture) Cut() bool { return c.cut }
