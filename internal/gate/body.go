package gate

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zlib"

	"github.com/galateo-crawler/galateo/internal/document"
	"github.com/galateo-crawler/galateo/internal/gunzip"
	"github.com/galateo-crawler/galateo/internal/header"
)

// compressions are the registered content codings that compress. Like browsers, we
// overlook whatever else servers put there, such as "none" or a charset.
var compressions = []string{"gzip", "x-gzip", "deflate", "br", "zstd", "compress", "x-compress", "dcb", "dcz"}

// Stream returns the body with its content codings undone, without a limit.
func (c *Capture) Stream() (io.Reader, error) {
	if c.limit == oversize {
		return nil, fmt.Errorf("%w: Content-Length is %s", document.ErrTooLarge, c.Header.Get("Content-Length"))
	}
	var body io.Reader = bytes.NewReader(c.raw.Bytes())
	codings := strings.FieldsFunc(strings.ToLower(strings.Join(c.Header.Values("Content-Encoding"), ",")),
		func(char rune) bool { return char == ',' || char == ' ' })
	codings = slices.DeleteFunc(codings, func(coding string) bool { return !slices.Contains(compressions, coding) })
	if len(codings) > 2 {
		return nil, errors.New("more than two content codings")
	}
	for _, coding := range slices.Backward(codings) {
		var err error
		switch {
		case c.raw.Len() == 0:
		case coding == "gzip" || coding == "x-gzip":
			reader := gzipReaders.Get().(*gunzip.Reader)
			c.release = append(c.release, func() { gzipReaders.Put(reader) })
			// An inner layer could otherwise be inflated for ever to no output.
			if _, outermost := body.(*bytes.Reader); !outermost {
				body = io.LimitReader(body, int64(c.limit))
			}
			body, err = reader, reader.Reset(body)
		case coding == "deflate":
			body, err = inflate(io.LimitReader(body, int64(c.limit)))
		default:
			err = errors.New("the bot did not ask for it")
		}
		if err != nil {
			return nil, fmt.Errorf("content coding %q: %w", coding, err)
		}
	}
	return body, nil
}

// inflate reads the coding "deflate", which some servers send without zlib's frame.
func inflate(body io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(body)
	if head, _ := buffered.Peek(2); len(head) == 2 && (head[0]&0x0f != 8 || binary.BigEndian.Uint16(head)%31 != 0) {
		return flate.NewReader(buffered), nil
	}
	return zlib.NewReader(buffered)
}

// blockPage reports whether the body is a firewall's, and names it.
func (c *Capture) blockPage() (what string, ok bool) {
	if c.raw == nil || c.cut || c.raw.Len() > header.MaxBlockPage {
		return "", false
	}
	head, _ := c.Bytes(header.MaxBlockPage) // a broken body shows when it is read whole
	return header.BlockPage(head)
}

// decoding is how far a compressed body has been decoded, so that no part is decoded twice.
type decoding struct {
	done *bytes.Buffer
	rest io.Reader // nil after the end or an error
	err  error
}

// upTo returns the body's first bytes, and the error that came among them.
func (d *decoding) upTo(length int) ([]byte, error) {
	if missing := length - d.done.Len(); missing > 0 && d.rest != nil {
		if _, d.err = d.done.ReadFrom(io.LimitReader(d.rest, int64(missing))); d.err != nil || d.done.Len() < length {
			d.rest = nil
		}
	}
	return d.done.Bytes()[:min(length, d.done.Len())], d.err
}

// Bytes returns the decoded body, which must not be changed. Past the limit it returns
// document.ErrTooLarge, with what came before.
func (c *Capture) Bytes(limit int) (body []byte, err error) {
	if c.decoding == nil {
		stream, err := c.Stream()
		if err != nil {
			return nil, err
		}
		if _, plain := stream.(*bytes.Reader); !plain {
			c.decoding = &decoding{done: c.buffer(&decodedBuffers), rest: stream}
		}
	}
	if body = c.raw.Bytes(); c.decoding != nil {
		body, err = c.decoding.upTo(limit + 1)
	}
	if len(body) > limit || c.cut {
		err = fmt.Errorf("%w of %d KiB", document.ErrTooLarge, limit>>10)
	}
	return body, err
}

// Cut reports whether the body as sent went on past its limit.
func (c *Capture) Cut() bool { return c.cut }
