package compare

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/rollcheck/rollcheck/e2e/generate"
)

// A client sends requests as they are: no retries, and no types in between.
type client struct {
	http *http.Client
	host string
}

func newClient(config *rest.Config) (client, error) {
	config = rest.CopyConfig(config)
	config.UserAgent = "conformance"
	c, err := rest.HTTPClientFor(config)
	return client{c, config.Host}, err
}

var protobufCodec = protobuf.NewSerializer(scheme.Scheme, scheme.Scheme)

func (c client) open(ctx context.Context, r generate.Request) (*http.Response, error) {
	var body []byte
	if r.Body != nil {
		var err error
		if body, err = json.Marshal(r.Body); err != nil {
			return nil, err
		}
		if r.ContentType == generate.Protobuf {
			body, r.ContentType = toProtobuf(body)
		}
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, c.host, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.URL.Path, request.URL.RawQuery = r.Path, r.Query.Encode()
	request.Header.Set("Content-Type", cmp.Or(r.ContentType, "application/json"))
	request.Header.Set("Accept", cmp.Or(r.Accept, "application/json"))
	return c.http.Do(request)
}

// toProtobuf leaves as JSON an object too spoilt to fit its Go type.
func toProtobuf(text []byte) (body []byte, contentType string) {
	var encoded bytes.Buffer
	typed, _, err := scheme.Codecs.UniversalDeserializer().Decode(text, nil, nil)
	if err != nil || protobufCodec.Encode(typed, &encoded) != nil {
		return text, ""
	}
	return encoded.Bytes(), generate.Protobuf
}

// A reply has its body as JSON, however it travelled.
type reply struct {
	code int
	body []byte
}

func (r reply) ok() bool { return r.code < http.StatusMultipleChoices }

func (c client) do(ctx context.Context, r generate.Request) (reply, error) {
	response, err := c.open(ctx, r)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || !strings.HasPrefix(response.Header.Get("Content-Type"), generate.Protobuf) {
		return reply{response.StatusCode, body}, err
	}
	typed, kind, err := protobufCodec.Decode(body, nil, nil)
	if err != nil {
		return reply{}, fmt.Errorf("decoding the reply to %s %s: %w", r.Method, r.Path, err)
	}
	typed.GetObjectKind().SetGroupVersionKind(*kind)
	body, err = json.Marshal(typed)
	return reply{response.StatusCode, body}, err
}

// watch returns a func that reads events up to the first about an object.
func (c client) watch(ctx context.Context, r generate.Request) (func(until string) ([]json.RawMessage, error), error) {
	response, err := c.open(ctx, r)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = response.Body.Close() })
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("watching %s: %s", r.Path, response.Status)
	}
	return func(until string) (events []json.RawMessage, err error) {
		for stream := json.NewDecoder(response.Body); ; {
			var event json.RawMessage
			if err := stream.Decode(&event); err != nil {
				return nil, fmt.Errorf("watching %s for %s: %w", r.Path, until, err)
			}
			events = append(events, event)
			if bytes.Contains(event, []byte(`"name":"`+until+`"`)) {
				return events, nil
			}
		}
	}, nil
}
