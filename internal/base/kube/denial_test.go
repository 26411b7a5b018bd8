package kube_test

import (
	"net/http"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

func TestOnlyARefusalOfRBACIsADenial(t *testing.T) {
	for name, c := range map[string]struct {
		message, verb string
		denied        bool
	}{
		"a verb":                {`pods "a" is forbidden: User "u" cannot delete resource "pods" in API group ""`, "delete", true},
		"a grant":               {`roles.rbac.authorization.k8s.io "a" is forbidden: user "u" is attempting to grant RBAC permissions not currently held`, "", true},
		"an apply before 1.32":  {`deployments.apps "a" is forbidden: `, "create", true},
		"and a missing role":    {`deployments.apps "a" is forbidden: RBAC: role.rbac.authorization.k8s.io "r" not found`, "create", true},
		"a quota":               {`pods "a" is forbidden: exceeded quota: q, requested: pods=1`, "", false},
		"a webhook":             {`admission webhook "w" denied the request: no`, "", false},
		"a webhook's no reason": {`admission webhook "w" denied the request: pods "a" is forbidden: `, "", false},
	} {
		verb, denied := kube.Denied(metav1.Status{Code: http.StatusForbidden, Message: c.message})
		if verb != c.verb || denied != c.denied {
			t.Errorf("%s: got %q, %t; want %q, %t", name, verb, denied, c.verb, c.denied)
		}
	}
}
