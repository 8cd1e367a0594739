package results_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/app"
	"github.com/galateo-crawler/galateo/internal/npmtest"
	"github.com/galateo-crawler/galateo/internal/webhook"
)

const hookSecret = "whsec_c2VjcmV0IG9mIHRoZSB0ZXN0cywgMzIgYnl0ZXMuLi4="

// Parallel tests may not use t.Setenv.
var _ = os.Setenv("RESULTS_HOOK_SECRET", hookSecret)

// receiver is a webhook's other end.
type receiver struct {
	*bot
	entry    string
	mu       sync.Mutex
	status   int
	requests []received
	heard    int
}

type received struct {
	Body   string
	Header map[string]string
}

func (b *bot) receiver(more string) *receiver {
	r := &receiver{bot: b, status: http.StatusNoContent}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		defer r.mu.Unlock()
		body, _ := io.ReadAll(request.Body)
		header := map[string]string{}
		for _, name := range []string{"webhook-id", "webhook-timestamp", "webhook-signature"} {
			header[name] = request.Header.Get(name)
		}
		r.requests = append(r.requests, received{string(body), header})
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(r.status)
	}))
	b.Cleanup(server.Close)
	r.entry = fmt.Sprintf("[[webhook]]\nurl = '%s/hidden-path'\nsecret = '{env:RESULTS_HOOK_SECRET}'\n%s\n", server.URL, more)
	return r
}

func (r *receiver) answer(status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.status = status
}

// hear does what a worker would, up to a failure, and returns the messages since the last call.
func (r *receiver) hear() (messages []webhook.Message) {
	r.Helper()
	require.NoError(r, app.NoteAttention(r.Context(), r.store))
	ids, err := app.DueWebhooks(r.Context(), r.store, true)
	require.NoError(r, err)
	for _, id := range ids {
		for d := (app.Delivery{More: true}); d.More; {
			d, err = app.Deliver(r.Context(), r.store, id)
			require.NoError(r, err)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for ; r.heard < len(r.requests); r.heard++ {
		var m webhook.Message
		require.NoError(r, json.Unmarshal([]byte(r.requests[r.heard].Body), &m))
		messages = append(messages, m)
	}
	return messages
}

// hears compares the events since the last call, each as "type name".
func (r *receiver) hears(want ...string) {
	r.Helper()
	var got []string
	for _, m := range r.hear() {
		for _, e := range m.Data.Events {
			got = append(got, words(string(e.Type), e.Name, nameOf(e.New)))
		}
	}
	require.Equal(r, want, got)
}

func TestWebhooksHearEachNewThingOnce(t *testing.T) {
	onBothStores(t, func(b *bot) {
		b.site.put("/", markup(plan("Old", "5")))
		b.crawl()
		all, chosen := b.receiver(""), b.receiver("kinds = ['attention', 'entity.withdrawn']")
		b.use(all.entry + chosen.entry + seeded)
		all.hears()

		b.site.put("/", markup(plan("Old", "5"), plan("S", "10")))
		b.crawl()
		all.hears("offer.added S", "entity.added S")
		b.site.put("/", markup(plan("Old", "5"), plan("S", "11"), ride("Loop")))
		b.crawl()
		all.hears("offer.changed S", "entity.added Loop")
		b.site.put("/", markup(plan("Old", "5"), plan("S", "99"), `{"@type":"TouristAttraction","name":"Loop","description":"Fast"}`))
		b.crawl()
		all.hears("entity.changed Loop", "attention.held_offer S")
		b.crawl()
		all.hears()
		b.approve("S")
		all.hears("offer.changed S")

		b.site.put("/", markup(plan("Old", "5"), plan("S", "99")))
		b.crawl()
		all.hears("entity.withdrawn")
		b.site.answer("/", http.StatusTeapot)
		b.crawl()
		all.hears("attention.failed_host", "attention.broken_page")
		b.store.Advance(8 * day)
		require.NoError(b, b.store.Prune(b.Context()))
		all.hears("attention.stale_offer Old", "attention.stale_offer S")
		chosen.hears("attention.held_offer S", "entity.withdrawn", "attention.failed_host", "attention.broken_page", "attention.stale_offer Old", "attention.stale_offer S")
	})
}

func TestWebhookOutlastsItsReceiverAndSendsNoWithdrawnValue(t *testing.T) {
	onBothStores(t, func(b *bot) {
		r := b.receiver("")
		b.use("[feed]\nretention = '1d'\n" + r.entry + seeded)
		b.site.put("/", markup(plan("Stays", "10"), plan("SecretGone", "20"))+links("/a"))
		b.site.put("/a", markup(plan("SecretReserved", "30"), product("SecretHeld", `"price":"7"`), ride("SecretRide")))
		b.crawl()
		r.answer(http.StatusFound)
		require.Len(b, r.hear(), 1)
		require.Contains(b, r.requests[0].Body, "SecretHeld")
		failing := b.attention().FailingWebhooks
		require.Len(b, failing, 1)
		require.Equal(b, "it answered 302 Found", failing[0].Why)
		require.NotContains(b, failing[0].Label, "hidden-path")

		b.site.put("/", markup(plan("Stays", "11"))+links("/a"))
		b.site.put("/a", "", "tdm-reservation: 1")
		b.crawlUnmerged()
		b.store.Advance(2 * day)
		require.NoError(b, b.store.Prune(b.Context()))
		r.answer(http.StatusOK)
		var offers []string
		for _, m := range r.hear() {
			require.NotContains(b, jsonOf(b, m), "Secret")
			for _, e := range m.Data.Events {
				if e.Cursor > 0 {
					offers = append(offers, words(string(e.Type), nameOf(e.New)))
				}
			}
		}
		require.Equal(b, []string{"offer.added", "offer.added Stays", "offer.added", "offer.withdrawn", "offer.changed Stays", "offer.withdrawn"}, offers)
		require.Equal(b, r.requests[0].Header["webhook-id"], r.requests[1].Header["webhook-id"])
		require.NotEqual(b, r.requests[1].Header["webhook-id"], r.requests[2].Header["webhook-id"])
		require.Empty(b, b.attention().FailingWebhooks)
		require.NotContains(b, b.dump(), hookSecret)
	})
}

func TestFirstCrawlSendsSignedBatches(t *testing.T) {
	t.Parallel()
	b := newBot(t, "sqlite")
	r := b.receiver("kinds = ['offer']")
	b.use(r.entry + seeded)
	var plans, want, got []string
	for i := range 450 {
		plans = append(plans, plan(fmt.Sprint("Plan ", i), "10"))
	}
	b.site.put("/", markup(plans...))
	b.crawl()
	for _, c := range b.feed(0) {
		if c.Subject == "offer" {
			want = append(want, nameOf(c.New))
		}
	}
	messages := r.hear()
	require.Len(t, messages, 3)
	for _, m := range messages {
		for _, e := range m.Data.Events {
			got = append(got, nameOf(e.New))
		}
	}
	require.Equal(t, want, got)
	require.Equal(t, b.site.Host+": 50 × offer added", messages[2].Text)

	altered := received{strings.Replace(r.requests[0].Body, "10", "11", 1), r.requests[0].Header}
	var valid []bool
	npmtest.Run(t, "testdata/readers/verify.mjs", map[string]any{"secret": hookSecret, "requests": append(r.requests, altered)}, &valid)
	require.Equal(t, []bool{true, true, true, false}, valid)
}

func TestWaitingTimesAreNoEvents(t *testing.T) {
	t.Parallel()
	b := newBot(t, "sqlite")
	r := b.receiver("")
	b.use(r.entry + "[[site]]\n[site.interface]\nurl = 'SITE/rides'\nformat = 'json-ld'\nvolatile = ['waitTime']\n")
	for minutes, want := range [][]string{{"entity.added Loop"}, nil} {
		b.site.put("/rides", graph(fmt.Sprintf(`{"@type":"TouristAttraction","name":"Loop","waitTime":%d}`, minutes)))
		b.crawl()
		r.hears(want...)
	}
}
