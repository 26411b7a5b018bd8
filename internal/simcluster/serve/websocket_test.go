package serve

import (
	"crypto/tls"
	"crypto/x509"
	"strings"
	"testing"

	"golang.org/x/net/websocket"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
)

func TestAWatchOverAWebSocket(t *testing.T) {
	server := apiserver.New(apiserver.Options{})
	endpoint, err := Listen(server)
	check(t, err)
	defer endpoint.Close()
	dial := func(resource, token string) (*websocket.Conn, error) {
		config, err := websocket.NewConfig(strings.Replace(endpoint.URL, "https", "wss", 1)+"/api/v1/"+resource+"?watch=true", endpoint.URL)
		check(t, err)
		config.Header.Set("Authorization", "Bearer "+token)
		config.TlsConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		config.TlsConfig.RootCAs.AppendCertsFromPEM(endpoint.Authority)
		return config.DialContext(t.Context())
	}
	for resource, token := range map[string]string{"configmaps": "another", "nonsense": endpoint.Token} {
		if _, err := dial(resource, token); err == nil || !strings.Contains(err.Error(), "bad status") {
			t.Errorf("a watch of %s with the token %s: %v", resource, token, err)
		}
	}

	socket, err := dial("configmaps", endpoint.Token)
	check(t, err)
	defer socket.Close()
	for _, name := range []string{"first", "second"} {
		_, err := server.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}})
		check(t, err)
		var event struct {
			Type   string
			Object corev1.ConfigMap
		}
		check(t, websocket.JSON.Receive(socket, &event))
		if event.Type != "ADDED" || event.Object.Name != name {
			t.Errorf("want %s added, got %+v", name, event)
		}
	}
}
