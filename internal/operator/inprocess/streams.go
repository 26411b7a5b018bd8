package inprocess

import (
	"context"
	"fmt"
	"io"
	"net/http"

	gorilla "github.com/gorilla/websocket"
	"k8s.io/apimachinery/pkg/util/httpstream/spdy" //nolint:staticcheck // client-go's transport is of this package's type.
	"k8s.io/client-go/transport/websocket"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/wsstream"

	"github.com/rollcheck/rollcheck/internal/base/memwire"
)

// leadStreams is for an exec or a port forward. client-go gives those a transport of their own,
// which would open a socket. This makes it connect in memory.
func (p *Process) leadStreams(transport http.RoundTripper) http.RoundTripper {
	switch transport := transport.(type) {
	case *spdy.SpdyRoundTripper:
		config := spdy.RoundTripperConfig{UpgradeTransport: memwire.Dialing(context.Background(), p.Cluster)}
		if inMemory, err := spdy.NewRoundTripperWithConfig(config); err == nil {
			// The caller has kept this pointer, to take the connection from.
			*transport = *inMemory
		}
	case *websocket.RoundTripper:
		return webSocketInMemory{transport, memwire.Dialing(context.Background(), p.Cluster)}
	}
	return transport
}

type webSocketInMemory struct {
	holder *websocket.RoundTripper
	dialer *http.Transport
}

func (w webSocketInMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	header, address := r.Header.Clone(), *r.URL
	address.Scheme = "ws"
	dialer := gorilla.Dialer{NetDialContext: w.dialer.DialContext, Subprotocols: header[wsstream.WebSocketProtocolHeader]}
	delete(header, wsstream.WebSocketProtocolHeader)
	conn, response, err := dialer.DialContext(r.Context(), address.String(), header)
	if response != nil && err != nil {
		defer response.Body.Close()
		refusal, _ := io.ReadAll(response.Body) // It is only quoted.
		return nil, &httpstream.UpgradeFailureError{Cause: fmt.Errorf("%w: %s", err, refusal)}
	}
	w.holder.Conn = conn
	return response, err
}
