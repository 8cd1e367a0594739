package e2e

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/pgtest"
	"github.com/galateo-crawler/galateo/internal/testsite"
)

var recordHistories = flag.String("record-histories", "", "add histories to workflows/testdata, with this prefix to their names")

func (o *outsideTemporal) history(id string) *history.History {
	all := &history.History{}
	for events := o.GetWorkflowHistory(o.own.tb.Context(), id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		require.NoError(o.own.tb, err)
		all.Events = append(all.Events, event)
	}
	return all
}

// find waits until a search finds workflows, and returns their IDs.
func (o *outsideTemporal) find(query string) (ids []string) {
	o.own.tb.Helper()
	eventually(o.own.tb, "a search finds "+query, func() bool {
		found, _ := o.ListWorkflow(o.own.tb.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: query})
		for _, execution := range found.GetExecutions() {
			ids = append(ids, execution.Execution.WorkflowId)
		}
		return len(ids) > 0
	})
	return ids
}

func TestHistoriesTellTheStoryAndHoldNoPageData(t *testing.T) {
	t.Parallel()
	temporal := newOutsideTemporal(t)
	b := temporal.bot(pgtest.Database(t))
	b.worker()
	site, patient := testsite.New(t), testsite.New(t)
	var asked atomic.Bool
	site.Serve("/robots.txt", "User-agent: *\nCrawl-delay: 1\n", "Content-Type: text/plain")
	site.Handle("/seeland-start", func(w http.ResponseWriter, r *http.Request) {
		if asked.Swap(true) {
			fmt.Fprint(w, testsite.Page("Seeland Park"))
		} else {
			testsite.Answer(http.StatusTooManyRequests, "", "Retry-After: 2")(w, r)
		}
	})
	patient.Serve("/robots.txt", "User-agent: *\nCrawl-delay: 600\n", "Content-Type: text/plain")
	b.run(crawlArgs(site.URL("/seeland-start"), "--every", "1h")...)
	b.run(crawlArgs(patient.URL("/"), "--detach")...)

	id := activities.HostID(site.Host)
	require.Equal(t, []string{activities.HostID(patient.Host)}, temporal.find("GalateoState = 'waiting'"))
	crawl := temporal.find("WorkflowType = 'Crawl' AND ExecutionStatus = 'Completed'")[0]
	require.Equal(t, []string{id}, temporal.find(fmt.Sprintf("GalateoHost = '%s' AND GalateoState = 'idle'", site.Host)))
	var status activities.HostStatus
	answer, err := temporal.QueryWorkflow(t.Context(), id, "", activities.StatusQuery)
	require.NoError(t, err)
	require.NoError(t, answer.Get(&status))
	require.Equal(t, activities.HostStatus{Host: site.Host, State: "idle", Requests: len(site.Log())}, status)

	for _, payload := range []string{`{"path": "/a"}`, `{"paths": ["/a"]}`, ""} {
		temporal.optOut(site.Host, payload)
	}
	require.Equal(t, []string{id}, temporal.find("GalateoState = 'opted-out' AND ExecutionStatus = 'Canceled'"))

	var summaries string
	for name, id := range map[string]string{
		"host": id, "waiting-host": activities.HostID(patient.Host), "crawl": crawl,
	} {
		recorded := temporal.history(id)
		require.NotRegexp(t, "(?i)seeland", recorded.String())
		for _, event := range recorded.Events {
			summary := event.GetUserMetadata().GetSummary().GetData()
			if event.EventType == enums.EVENT_TYPE_TIMER_STARTED || event.EventType == enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED {
				require.NotEmpty(t, summary, "%v", event)
			}
			summaries += string(summary)
		}
		if *recordHistories != "" {
			saveHistory(t, *recordHistories+"-"+name+".json", recorded)
		}
	}
	for _, summary := range []string{"Read robots.txt", "read pages", "Crawl-delay 1s", "Crawl-delay 10m", "Retry-After 2s", "Record the opt-out"} {
		require.Contains(t, summaries, summary)
	}
}

// saveHistory leaves out the machine's name, which is in identities and sticky queues.
func saveHistory(t *testing.T, name string, recorded *history.History) {
	text, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(recorded)
	require.NoError(t, err)
	machine, err := os.Hostname()
	require.NoError(t, err)
	text = regexp.MustCompile(`(["@])`+regexp.QuoteMeta(machine)+`([:@"])`).ReplaceAll(text, []byte("${1}worker${2}"))
	require.NoError(t, os.WriteFile(filepath.Join("..", "workflows", "testdata", name), append(text, '\n'), 0o600))
}
