package command

import (
	"strings"
	"testing"
)

func TestTheRemedyFitsWhatWasLogged(t *testing.T) {
	for logged, want := range map[string]string{
		`no matches for kind "PodGroup" in version "scheduling.volcano.sh/v1beta1"`:                  "it needs a CRD",
		`customresourcedefinitions.apiextensions.k8s.io "podgroups.scheduling.volcano.sh" not found`: "it needs a CRD",
		"flag provided but not defined: -leader-elect":                                               "does not take the arguments",
		"open /var/run/secrets/kubernetes.io/serviceaccount/token: no such file or directory":        "service account's files",
		"open /etc/operator/config.yaml: no such file or directory":                                  "it needs a file",
	} {
		if got := remedyFor(logged); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", logged, got, want)
		}
	}
	if got := remedyFor(`secrets "licence" not found`); got != "" {
		t.Errorf("a missing Secret gets the remedy %q", got)
	}
}
