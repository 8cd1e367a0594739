package mapping

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/galateo-crawler/galateo/internal/secret"
)

// ownHeaders say who the bot is and how it talks, or would be a login.
var ownHeaders = set(`user-agent from host cookie referer origin signature signature-input signature-agent connection upgrade te
	transfer-encoding content-length accept-encoding range if-none-match if-modified-since proxy-authorization forwarded x-forwarded-for`)

var (
	errNoURL         = errors.New("must be an http or https URL without a user name, and with no date or {env:NAME} in its host")
	errNoHeaderValue = errors.New("must be one line of text")
)

// validateRequests checks what is sent, for each row.
func (i Interface) validateRequests() error {
	rows, err := i.Rows()
	if err != nil {
		return &KeyError{Key: "for_each", Err: err}
	}
	for _, name := range sortedKeys(i.Headers) {
		if !httpguts.ValidHeaderFieldName(name) {
			return keyErrorf("headers."+name, "is not a header's name")
		} else if ownHeaders[strings.ToLower(name)] {
			return keyErrorf("headers."+name, "is not for a profile to set: the bot says who it is, and sends no cookies")
		} else if strings.EqualFold(name, "authorization") && secret.Names(i.Headers[name]) == nil {
			return keyErrorf("headers."+name, "must hold no key, since the profile is stored: write {env:NAME} in its place")
		}
	}
	templates := i.templates()
	for _, key := range sortedKeys(templates) {
		if err := secret.Check(templates[key]); err != nil {
			return &KeyError{Key: key, Err: err}
		} else if strings.HasPrefix(key, "constants.") && secret.Names(templates[key]) != nil {
			return keyErrorf(key, "{env:NAME} is only for the url and headers, since constants are stored")
		}
	}
	seen := map[string]int{}
	for n, row := range rows {
		key, err := i.validateRow(row)
		if one, _ := i.For(row); err == nil && seen[one.URL] > 0 {
			key, err = "for_each", fmt.Errorf("gives the same URL as row %d", seen[one.URL])
		} else {
			seen[one.URL] = n + 1
		}
		if err != nil && i.ForEach != nil {
			return keyErrorf(key, "row %d: %w", n+1, err)
		} else if err != nil {
			return &KeyError{Key: key, Err: err}
		}
	}
	return nil
}

func (i Interface) validateRow(row map[string]string) (key string, err error) {
	templates := i.templates()
	for _, key := range sortedKeys(templates) {
		if err := checkVariables(templates[key], row, i.ForEach != nil); err != nil {
			return key, err
		}
	}
	one, _ := i.For(row)
	if u, err := url.Parse(one.URL); err != nil || u.Hostname() == "" || u.User != nil || !slices.Contains([]string{"http", "https"}, u.Scheme) {
		return "url", errNoURL
	}
	for _, name := range sortedKeys(one.Headers) {
		if !httpguts.ValidHeaderFieldValue(one.Headers[name]) {
			return "headers." + name, errNoHeaderValue
		}
	}
	return "", nil
}
