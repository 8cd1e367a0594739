// Package app holds the use cases that the CLI, the console and the workflows
// share, and the words that they answer with.
package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/galateo-crawler/galateo/internal/politeness"
	"github.com/galateo-crawler/galateo/internal/store"
)

// ErrUnsigned refuses a lasting decision that names no person or no reason.
var ErrUnsigned = errors.New("it needs a name and a reason")

func signed(by, why string) error {
	if strings.TrimSpace(by) == "" || strings.TrimSpace(why) == "" {
		return ErrUnsigned
	}
	return nil
}

// Count writes "1 page" or "2 pages".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Pause holds a host. When it returns, no request to it can start.
func Pause(ctx context.Context, s *store.Store, host, why string) error {
	err := s.Hosts.Pause(ctx, host, why)
	if err == nil {
		time.Sleep(politeness.SendWindow) // a request that was admitted just before
	}
	return err
}

// ErrOptedOut refuses to resume a host that is opted out.
var ErrOptedOut = errors.New("which cannot be lifted")

// Resume lets a paused host go on, and returns it as it stood.
func Resume(ctx context.Context, s *store.Store, host string) (before politeness.Host, err error) {
	optOuts, err := s.OptOuts.List(ctx, host)
	if err != nil {
		return before, err
	}
	if optOut, stopped := optOuts.WholeSite(); stopped {
		return before, fmt.Errorf("%s is opted out since %s, %w", host, optOut.At.UTC().Format(time.RFC3339), ErrOptedOut)
	}
	return s.Hosts.Resume(ctx, host)
}
