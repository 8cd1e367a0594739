package workflows

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/workflow"

	"github.com/galateo-crawler/galateo/activities"
	"github.com/galateo-crawler/galateo/internal/excerpt"
	"github.com/galateo-crawler/galateo/internal/weburl"
)

// OptOut is the payload of the opt-out signal. All of it is optional.
type OptOut struct {
	// Paths are prefixes such as "/tarife/"; without the key, the whole site.
	Paths  []string `json:"paths,omitempty"`
	By     string   `json:"by,omitempty"`
	Reason string   `json:"reason,omitempty"`
}

// takeOptOuts records every waiting opt-out signal, even in a cancelled
// workflow. They are received raw, since the SDK drops what does not decode.
func (h *host) takeOptOuts(ctx workflow.Context) error {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	for {
		var raw converter.RawValue
		if h.status.Recording = h.optOuts.ReceiveAsync(&raw); !h.status.Recording {
			return nil
		}
		h.news = true
		h.signalsTaken++
		if err := h.record(ctx, raw); err != nil {
			return err
		}
	}
}

func (h *host) record(ctx workflow.Context, raw converter.RawValue) error {
	optOut, err := readOptOut(raw)
	if err != nil {
		// An opt-out cannot be undone, so one that is unclear only holds the host.
		why := "an opt-out signal was not understood (its keys are paths, by and reason): " + excerpt.Of(err.Error(), 200)
		pause := activities.PauseInput{Host: h.status.Host, Why: why}
		return workflow.ExecuteLocalActivity(withLocalActivity(ctx, "Pause: unclear opt-out"), a.PauseHost, pause).Get(ctx, nil)
	}
	input := activities.OptOutInput{
		ID:   fmt.Sprintf("%s/%d/%v", workflow.GetInfo(ctx).WorkflowExecution.RunID, h.signalsTaken, optOut),
		Host: h.status.Host, Paths: optOut.Paths, By: cmp.Or(optOut.By, "not named"), Reason: cmp.Or(optOut.Reason, "not given"),
	}
	err = workflow.ExecuteLocalActivity(withLocalActivity(ctx, "Record the opt-out"), a.RecordOptOut, input).Get(ctx, nil)
	h.optedOut = h.optedOut || err == nil && slices.Contains(optOut.Paths, "")
	return err
}

// readOptOut returns the payload with its paths normalised; "" is the whole site.
func readOptOut(raw converter.RawValue) (optOut OptOut, err error) {
	var payload struct {
		OptOut
		// Paths is raw to tell a missing key from null, which is as unclear as [].
		Paths json.RawMessage `json:"paths"`
	}
	payload.Paths = []byte(`["/"]`)
	if err := decodeStrictly(raw.Payload().GetData(), &payload); err != nil {
		return optOut, err
	}
	optOut = payload.OptOut
	if err := decodeStrictly(payload.Paths, &optOut.Paths); err != nil {
		return optOut, fmt.Errorf(`"paths" must be a list such as ["/tarife/"]: %w`, err)
	}
	if len(optOut.Paths) == 0 {
		return optOut, errors.New(`"paths" is empty; leave it out for the whole site`)
	}
	for i, path := range optOut.Paths {
		if optOut.Paths[i], err = weburl.PastedPath(path); err != nil {
			return optOut, err
		}
	}
	return optOut, nil
}

// decodeStrictly leaves into as it is if there is no payload.
//
//workflowcheck:ignore encoding/json only caches what it learns about types
func decodeStrictly(data []byte, into any) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if decoder.More() {
		return errors.New("there is more than one JSON value")
	}
	return nil
}
