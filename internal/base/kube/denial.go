package kube

import (
	"net/http"
	"regexp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// What an API server says when RBAC refuses a request.
var (
	lacksVerb  = regexp.MustCompile(`User "[^"]*" cannot (\w+) resource`)
	grantsMore = regexp.MustCompile(`is attempting to grant RBAC permissions not currently held`)
	// Before 1.32, an update or an apply that may not create its object is refused with no
	// reason, or with only a list of the roles that are bound and missing.
	lacksCreate = regexp.MustCompile(`^\S+ "[^"]*" is forbidden: (RBAC: .*)?$`)
)

// Denied tells whether a refusal is RBAC's, and not that of a webhook or a quota. It returns
// the verb that the user lacks, which is empty if the user tried to grant more than it has.
func Denied(status metav1.Status) (verb string, denied bool) {
	if status.Code != http.StatusForbidden {
		return "", false
	}
	if m := lacksVerb.FindStringSubmatch(status.Message); m != nil {
		return m[1], true
	}
	if lacksCreate.MatchString(status.Message) {
		return "create", true
	}
	return "", grantsMore.MatchString(status.Message)
}
