package memwire

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"

	"google.golang.org/grpc/test/bufconn"
)

// buffered is how much one end of a connection can write before the other reads.
const buffered = 64 << 10

// Dial returns a connection to a server, which serves it until either end closes it.
func Dial(server *http.Server) (net.Conn, error) {
	listener := bufconn.Listen(buffered)
	defer listener.Close()
	// A client that hangs up is no news.
	server.ErrorLog = log.New(io.Discard, "", 0)
	serve := server.Serve
	if server.TLSConfig != nil {
		serve = func(l net.Listener) error { return server.ServeTLS(l, "", "") }
	}
	go serve(listener) //nolint:errcheck // It ends when the listener is closed.
	return listener.Dial()
}

// Dialing returns a transport that reaches h over a connection, as a request must that is
// upgraded to another protocol. The handler sees the values of ctx.
func Dialing(ctx context.Context, h http.Handler) *http.Transport {
	return &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
		return Dial(&http.Server{Handler: h, BaseContext: func(net.Listener) context.Context { return ctx }})
	}}
}

// IsUpgrade tells whether r asks for another protocol, such as SPDY or WebSocket.
func IsUpgrade(r *http.Request) bool { return r.Header.Get("Upgrade") != "" }

// Join copies each connection to the other until one ends, and then closes both.
func Join(a, b io.ReadWriteCloser) {
	pass := func(to, from io.ReadWriteCloser) {
		_, _ = io.Copy(to, from) // However it ends, the other side sees it closed.
		_ = errors.Join(a.Close(), b.Close())
	}
	go pass(a, b)
	pass(b, a)
}
