package redact

import (
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/internal/base/pki"
)

func knowing(values ...string) *Secrets {
	var s Secrets
	s.Learn(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "rabbitmq-system"}})
	for _, value := range values {
		s.Learn(&corev1.Secret{Data: map[string][]byte{"key": []byte(value)}})
	}
	return &s
}

func TestEveryEncodingIsHidden(t *testing.T) {
	inJSON := func(text string) string {
		quoted, _ := json.Marshal(text)
		return string(quoted)
	}
	for _, value := range []string{`p@ss/w0rd "<é>" & it's+more\`, "swordfish", "two\nlines-of-it", "\xff\xfe\x00binary"} {
		s := knowing(value)
		for name, encoded := range map[string]string{
			"query": url.QueryEscape(value), "path": url.PathEscape(value), "user": url.UserPassword("", value).String(),
			"twice in a URL": url.QueryEscape(url.QueryEscape(value)), "Go": strconv.Quote(value), "ASCII": strconv.QuoteToASCII(value),
			"JSON": inJSON(value), "JSON in JSON": inJSON(inJSON(value)), "HTML": html.EscapeString(value), "YAML": strings.ReplaceAll(value, "'", "''"),
			"base64": base64.StdEncoding.EncodeToString([]byte(value)), "base64 for URLs": base64.RawURLEncoding.EncodeToString([]byte(value)),
			"hex": fmt.Sprintf("%x", value), "bytes": fmt.Sprintf("%d", []byte(value)),
		} {
			// Bytes that are not text have no JSON form, and are not looked for in nested escapes.
			if strings.HasPrefix(value, "\xff") && (strings.Contains(name, "JSON") || name == "twice in a URL") {
				continue
			}
			if got := strings.Trim(s.Hide(encoded), `"\[]:`); !strings.HasPrefix(got, Mark) || len(got) > len(Mark)+2 {
				t.Errorf("%q as %s: %s", value, name, got)
			}
		}
		for _, user := range []string{"a:", "ab:", "abc:"} {
			if got := s.Hide(base64.StdEncoding.EncodeToString([]byte(user + value + "@host"))); !strings.Contains(got, Mark) {
				t.Errorf("%q after %q in base64: %s", value, user, got)
			}
		}
	}
}

func TestHidingLeavesTheRestReadable(t *testing.T) {
	s := knowing("rabbitmq", "test", "secret", "true", "5672", "user = guest\ndefault_pass = hunter2\n", "amqp://app:tiger99@host")
	for text, want := range map[string]string{
		"rabbitmqctl in rabbitmq-system runs rabbitmq:4": "rabbitmqctl in rabbitmq-system runs rabbitmq:4",
		"rabbitmq":                   "(secret)",
		"--password=rabbitmq --fast": "--password=(secret) --fast",
		"amqp://app:rabbitmq@host":   "amqp://app:(secret)@host",
		"app:latest is true":         "app:latest is true",
		"login test, or -ptest":      "login (secret), or -p(secret)",
		`a\ntest`:                    `a\n(secret)`,
		"port 15672, pin 5672":       "port 15672, pin (secret)",
		"hunter2 and tiger99":        "(secret) and (secret)",
		"(secret) stays":             "(secret) stays",
	} {
		if got := s.Hide(text); got != want {
			t.Errorf("%q became %q, not %q", text, got, want)
		}
	}
}

func TestStandInsKeepTheForm(t *testing.T) {
	var s StandIns
	var config struct {
		Route     map[string]string
		Receivers []map[string]string
	}
	text := s.For("route:\n  receiver: pager\n  wait: 30s\nreceivers:\n- name: pager\n  url: \"https://hooks.example.com/T0KEN\"\n")
	if err := yaml.Unmarshal([]byte(text), &config); err != nil || strings.Contains(text, "T0KEN") ||
		config.Route["receiver"] != config.Receivers[0]["name"] || config.Route["wait"] != "30s" || !strings.HasPrefix(config.Receivers[0]["url"], "https://") {
		t.Errorf("%v:\n%s", err, text)
	}
	if text := s.For(`{"auths":{"example.com":{"auth":"dXNlcjpwYXNz"}}}`); !json.Valid([]byte(text)) || strings.Contains(text, "dXNlcjpwYXNz") {
		t.Error(text)
	}
	if text := s.For("c2VjcmV0c2VjcmV0c2VjcmV0\nc2VjcmV0cw==\n"); strings.Contains(text, "c2VjcmV0") {
		t.Error(text)
	}
	if key := s.For("00ff00ff00ff00ff"); !hexDigits.MatchString(key) || len(key) != 16 || key == "00ff00ff00ff00ff" {
		t.Error(key)
	}
	original, err := pki.New()
	if err != nil {
		t.Fatal(err)
	}
	certificate, key := s.For(string(original.Certificate)), s.For(string(original.Key))
	if _, err := tls.X509KeyPair([]byte(certificate), []byte(key)); err != nil || key == string(original.Key) {
		t.Error("the stand-ins are no pair of their own: ", err)
	}
}
