package header

import (
	"regexp"
	"strings"
	"time"
)

var refresh = regexp.MustCompile(`(?is)^\s*(\d+|\.)[\d.]*(?:\s*[;,]\s*|\s+)(?:url\s*=\s*)?(.+)$`)

// Refresh reads a Refresh header, or the content of such a meta tag, as HTML does.
// It reports false unless that names a target.
func Refresh(value string) (target string, after time.Duration, ok bool) {
	parts := refresh.FindStringSubmatch(value)
	if parts == nil {
		return "", 0, false
	}
	if target = parts[2]; target[0] == '"' || target[0] == '\'' {
		target, _, _ = strings.Cut(target[1:], target[:1])
	}
	n, _ := number(parts[1])
	target = strings.TrimSpace(target)
	return target, seconds(n), target != "" && target != ";" && !strings.EqualFold(target, "url=")
}
