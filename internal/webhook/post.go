package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/galateo-crawler/galateo/internal/profile"
	"github.com/galateo-crawler/galateo/internal/secret"
)

// Timeout is how long a receiver has to answer.
const Timeout = 15 * time.Second

// A redirect would turn the POST into a GET, or carry the events elsewhere.
var client = &http.Client{Timeout: Timeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Message is the body of a request.
type Message struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Text      string    `json:"text"`
	Data      struct {
		Events []Event `json:"events"`
	} `json:"data"`
}

// Post sends at least one event, signed at now. Its error holds no secret, and no part of the answer's body.
func Post(ctx context.Context, to profile.Webhook, id string, events []Event, now time.Time) error {
	values, err := secret.Load(to.URL, to.Secret)
	if err != nil {
		return err
	}
	key := values.Fill(to.Secret)
	signer, err := standardwebhooks.NewWebhook(key)
	if err != nil || len(strings.TrimPrefix(key, "whsec_")) < 32 {
		return fmt.Errorf("the environment variable %s must hold whsec_ and at least 24 bytes in base64", secret.Names(to.Secret)[0])
	}
	message := Message{Type: "events", Timestamp: events[len(events)-1].At, Text: Text(events)}
	message.Data.Events = events
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	signature, err := signer.Sign(id, now, body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, values.Fill(to.URL), bytes.NewReader(body))
	if err != nil {
		return errors.New("its url is no URL")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	response, err := client.Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return errors.New(values.Hide(withURL.Err.Error()))
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 4096) // only to keep the connection
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}
