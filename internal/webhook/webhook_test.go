package webhook

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/profile"
)

func TestTextNamesAChange(t *testing.T) {
	reading := func(price string) json.RawMessage {
		return json.RawMessage(`{"name":"Mobile S","currency":"CHF","price":"` + price + `"}`)
	}
	assert.Equal(t, "alpfon.example: offer changed, Mobile S, CHF 19.90 → CHF 21.00",
		Text([]Event{{Type: profile.OfferChanged, Host: "alpfon.example", Old: reading("19.90"), New: reading("21.00")}}))
	for _, kind := range (profile.Webhook{}).Wanted() {
		assert.NotEmpty(t, wording[profile.EventKind(kind)], kind)
	}
}

func TestSitesTextIsInert(t *testing.T) {
	for _, name := range []string{"<!channel> @here", "[a](https://site.example)", "<https://site.example|a>", "*a* _b_ ~c~ `d` ||e||", "a\n# b\u2028c\u202e", "&lt; :smile:", "www.site.example"} {
		assert.NotRegexp(t, "[<>&@#*_~`\\[\\]|:/\n\u2028\u202e]|\\.\\pL", Text([]Event{{Type: profile.EntityAdded, Name: name}}))
	}
}

func TestGatherLeavesNothingBehind(t *testing.T) {
	var changes, notices []Event
	for i := range int64(BatchSize) {
		changes, notices = append(changes, Event{Cursor: i + 1, At: time.Unix(2*i, 0)}), append(notices, Event{Notice: i + 1, At: time.Unix(2*i+1, 0)})
	}
	end := Position{900, 900}
	b := Gather(Position{}, end, changes, notices)
	assert.Equal(t, Position{BatchSize / 2, BatchSize / 2}, b.To)
	assert.True(t, slices.IsSortedFunc(b.Events, func(a, b Event) int { return a.At.Compare(b.At) }))
	assert.Equal(t, Position{BatchSize, 0}, Gather(Position{}, end, changes, nil).To)
	assert.Equal(t, end, Gather(Position{}, end, changes[:3], nil).To)
}

func TestBatchWaitsForALull(t *testing.T) {
	now := time.Now()
	due := func(ages ...time.Duration) bool {
		var b Batch
		for _, age := range ages {
			b.Events = append(b.Events, Event{At: now.Add(-age * time.Second)})
		}
		return b.Due(now)
	}
	assert.Equal(t, []bool{false, false, true, true, true}, []bool{due(), due(20, 2), due(5), due(30, 0), due(make([]time.Duration, BatchSize)...)})
}

func TestProfileRefuses(t *testing.T) {
	const url, secret = "url = 'https://ops.example/'\n", "secret = '{env:HOOK}'\n"
	for text, cause := range map[string]string{
		url:                                           "webhook[1].secret",
		url + "secret = 'whsec_abc'":                  "must be {env:NAME}",
		secret + "url = 'ops.example'":                "https or http",
		url + secret + "kinds = ['off']":              `"off" is not`,
		url + "secret = '{env:GALATEO_X}'":            "own settings",
		url + secret + "[[webhook]]\n" + url + secret: "name of its own",
	} {
		_, err := profile.Parse([]byte("[[webhook]]\n" + text))
		assert.ErrorContains(t, err, cause)
	}
}

func TestPostNamesAWrongVariableButNotItsValue(t *testing.T) {
	to := profile.Webhook{URL: "{env:HOOK_URL}", Secret: "{env:HOOK_KEY}"}
	post := func() error { return Post(t.Context(), to, "id", []Event{{}}, time.Now()) }
	t.Setenv("HOOK_URL", "no scheme/private")
	require.ErrorContains(t, post(), "HOOK_KEY is not set")
	t.Setenv("HOOK_KEY", "whsec_c2hvcnQ=")
	require.ErrorContains(t, post(), "at least 24 bytes")
	t.Setenv("HOOK_KEY", "whsec_MDEyMzQ1Njc4OTAxMjM0NTY3ODkwMTIz")
	require.NotContains(t, post().Error(), "private")
}
