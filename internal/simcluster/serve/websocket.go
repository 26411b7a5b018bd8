package serve

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"

	"golang.org/x/net/websocket"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/rollcheck/rollcheck/internal/base/memwire"
)

// withWebSocketWatches serves a watch that asks for a WebSocket, as Java's fabric8 does. The
// handler sees an ordinary watch in JSON, and each of its events is sent as one text message.
func withWebSocketWatches(h http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !memwire.IsWatch(r) || !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
			h.ServeHTTP(w, r)
			return
		}
		ctx, hangUp := context.WithCancel(r.Context())
		defer hangUp()
		plain := r.Clone(ctx)
		plain.Header.Del("Upgrade")
		plain.Header.Del("Connection")
		plain.Header.Set("Accept", runtime.ContentTypeJSON)
		watch, err := memwire.Transport(h).RoundTrip(plain) //nolint:bodyclose // It is closed below.
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		defer watch.Body.Close()
		if watch.StatusCode != http.StatusOK {
			maps.Copy(w.Header(), watch.Header)
			w.WriteHeader(watch.StatusCode)
			_, _ = io.Copy(w, watch.Body) // Nobody is left to tell if the client has gone.
			return
		}
		websocket.Server{Handler: func(socket *websocket.Conn) {
			go func() {
				// The client has nothing to say, but reading answers its pings and sees it go.
				_, _ = io.Copy(io.Discard, socket)
				hangUp()
			}()
			sendEvents(socket, watch.Body)
		}}.ServeHTTP(w, r)
	})
}

// sendEvents returns when either side has ended.
func sendEvents(socket *websocket.Conn, watch io.Reader) {
	for events := json.NewDecoder(watch); ; {
		var event json.RawMessage
		if events.Decode(&event) != nil || websocket.Message.Send(socket, string(event)+"\n") != nil {
			return
		}
	}
}
