// Package app holds the use cases that the CLI, the console and the workflows
// share, and the words that they answer with.
package app

import (
	"cmp"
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

// Pause holds a host, and puts on record who did. When it returns, no request to it
// can start. A pause is never refused for want of a name or a reason.
func Pause(ctx context.Context, s *store.Store, host, by, why string) error {
	err := s.Hosts.Pause(ctx, host, cmp.Or(why, "paused")+" ("+signature(by)+")")
	if err == nil {
		time.Sleep(politeness.SendWindow) // a request that was admitted just before
	}
	return err
}

func signature(by string) string { return "by " + cmp.Or(strings.TrimSpace(by), "someone not named") }

// ErrOptedOut refuses to resume a host that is opted out.
var ErrOptedOut = errors.New("which cannot be lifted")

// Resume lets a paused host go on, puts on record who did, and returns the host as it stood.
func Resume(ctx context.Context, s *store.Store, host, by string) (before politeness.Host, err error) {
	optOuts, err := s.OptOuts.List(ctx, host)
	if err != nil {
		return before, err
	}
	if optOut, stopped := optOuts.WholeSite(); stopped {
		return before, fmt.Errorf("%s is opted out since %s, %w", host, optOut.At.UTC().Format(time.RFC3339), ErrOptedOut)
	}
	return s.Hosts.Resume(ctx, host, signature(by))
}
