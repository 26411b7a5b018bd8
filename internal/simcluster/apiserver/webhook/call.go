// Package webhook is the API server's side of admission and conversion webhooks:
// which ones a request reaches, in what order, and what their answers mean.
package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/ptr"
)

// Dialer returns the transport that reaches a webhook.
type Dialer func(admissionregistrationv1.WebhookClientConfig) (http.RoundTripper, error)

// Caller sends reviews to webhooks.
type Caller struct {
	// Dial is nil if no webhook can be reached.
	Dial Dialer
	// NewUID names a review.
	NewUID func() types.UID
}

// URL is what a webhook is called by.
func URL(config admissionregistrationv1.WebhookClientConfig) string {
	if s := config.Service; s != nil {
		return fmt.Sprintf("https://%s.%s.svc:%d%s", s.Name, s.Namespace, ptr.Deref(s.Port, 443), ptr.Deref(s.Path, "/"))
	}
	return ptr.Deref(config.URL, "")
}

// exchange posts a review to a webhook and returns the one it sends back.
func exchange[Review any](ctx context.Context, dial Dialer, config admissionregistrationv1.WebhookClientConfig, timeout time.Duration, review *Review) (*Review, error) {
	url := fmt.Sprintf("%s?timeout=%ds", URL(config), timeout/time.Second)
	answer, err := post(ctx, dial, config, url, timeout, review)
	if err != nil {
		return nil, fmt.Errorf("failed to call webhook: Post %q: %w", url, err)
	}
	var out Review
	if err := kjson.Unmarshal(answer, &out); err != nil {
		return nil, fmt.Errorf("received invalid webhook response: %w", err)
	}
	return &out, nil
}

func post[Review any](ctx context.Context, dial Dialer, config admissionregistrationv1.WebhookClientConfig, url string, timeout time.Duration, review *Review) ([]byte, error) {
	if dial == nil {
		return nil, errors.New("connection refused: nothing serves webhooks in this cluster")
	}
	transport, err := dial(config)
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(review)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case response.StatusCode < http.StatusOK || response.StatusCode > http.StatusPartialContent:
		return nil, fmt.Errorf("%d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return answer, err
}
