package state

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
)

func read(t *testing.T, text string) *State {
	t.Helper()
	s, err := Read(manifest.Files{FS: fstest.MapFS{"dump.yaml": {Data: []byte(text)}}}, "dump.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

var dumpWithSecret = fmt.Sprintf(`
apiVersion: v1
kind: Secret
metadata:
  name: login
  namespace: shop
  uid: "1"
  annotations: {example.com/original: '{"stringData":{"password":"last-years"}}'}
  ownerReferences: [{apiVersion: vault.example.com/v1, kind: Lease, name: login, uid: "9"}]
data: {password: %s, provider: %s, token: %[2]s}
---
apiVersion: v1
kind: Pod
metadata:
  name: db-0
  namespace: shop
  uid: "2"
  labels: {app: postgres}
  ownerReferences: [{apiVersion: vault.example.com/v1, kind: Lease, name: login, uid: "9"}]
spec:
  containers: [{name: db, image: db, args: ["--url=db://root:sw0rdf1sh@db"]}]
`, encoded("sw0rdf1sh"), encoded("postgres"))

func TestASnapshotsFileHasNoValueOfASecret(t *testing.T) {
	s := read(t, dumpWithSecret)
	s.Kubernetes, s.Notes = "1.33", []string{"it could not list\nleases"}
	concealed, err := s.Concealed()
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if err := concealed.WriteSnapshot(&file); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"sw0rdf1sh": false, encoded("sw0rdf1sh"): false, "last-years": false, "token: " + encoded("postgres"): false,
		"app: postgres": true, "provider: " + encoded("postgres"): true,
		"root:stand-in-1@db": true, "password: " + encoded("stand-in-1"): true,
	} {
		if strings.Contains(file.String(), text) != want {
			t.Errorf("want %s to be there: %v\n%s", text, want, &file)
		}
	}
	again := read(t, strings.ReplaceAll(file.String(), "\n", "\r\n"))
	if !again.StandIns || again.Kubernetes != "1.33" || len(again.Notes) != 1 || len(again.Objects) != 2 {
		t.Errorf("it is read back as %+v", again)
	}
}

func TestAnotherOperatorsSecretIsKeptAndItsPodIsNot(t *testing.T) {
	detached := read(t, dumpWithSecret).Detached(func(kind schema.GroupKind) bool { return kind.Group == "" })
	for _, o := range detached.Objects {
		if owned := len(o.GetOwnerReferences()) > 0; owned != (o.GetKind() == "Pod") {
			t.Errorf("the %s has the owners %v", o.GetKind(), o.GetOwnerReferences())
		}
	}
}
