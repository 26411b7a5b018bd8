package memwire_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/rollcheck/rollcheck/internal/base/memwire"
)

func send(t *testing.T, h http.HandlerFunc, method, url, body string) (*http.Response, error) {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	return memwire.Transport(h).RoundTrip(r)
}

func TestReply(t *testing.T) {
	reply, err := send(t, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusCreated)
		_, _ = io.Copy(w, r.Body)
	}, http.MethodPost, "http://cluster/pods", "echo")
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if body, err := io.ReadAll(reply.Body); err != nil || string(body) != "echo" || reply.StatusCode != http.StatusCreated {
		t.Errorf("got %d %q, %v", reply.StatusCode, body, err)
	}
}

func TestAbortBreaksTheConnection(t *testing.T) {
	abort := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	if _, err := send(t, abort, http.MethodPost, "http://cluster/pods", ""); !errors.Is(err, io.ErrUnexpectedEOF) { //nolint:bodyclose // There is no reply.
		t.Errorf("got %v", err)
	}
}

func TestWatchStreamsUntilClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ended := false
		reply, err := send(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, "event")
			<-r.Context().Done()
			ended = true
		}, http.MethodGet, "http://cluster/pods?watch=true", "")
		if err != nil {
			t.Fatal(err)
		}
		got := make([]byte, len("event"))
		if _, err := io.ReadFull(reply.Body, got); err != nil || string(got) != "event" {
			t.Errorf("got %q, %v", got, err)
		}
		reply.Body.Close()
		if synctest.Wait(); !ended {
			t.Error("the handler outlived the connection")
		}
	})
}
