package fault

import (
	"cmp"
	"net/http"

	"github.com/felixge/httpsnoop"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
)

// notingDenial returns a writer that records the reply, if it is a refusal of RBAC's. Here
// that works alike for a simulated cluster and a real one.
func (r *Request) notingDenial(w http.ResponseWriter) http.ResponseWriter {
	if r.link.account == "" {
		return w
	}
	forbidden := false
	return httpsnoop.Wrap(w, httpsnoop.Hooks{
		WriteHeader: func(next httpsnoop.WriteHeaderFunc) httpsnoop.WriteHeaderFunc {
			return func(code int) {
				forbidden = code == http.StatusForbidden
				next(code)
			}
		},
		Write: func(next httpsnoop.WriteFunc) httpsnoop.WriteFunc {
			return func(body []byte) (int, error) {
				if forbidden {
					r.noteDenial(body)
				}
				return next(body)
			}
		},
	})
}

func (r *Request) noteDenial(body []byte) {
	var status metav1.Status
	_, _, err := scheme.Codecs.UniversalDeserializer().Decode(body, nil, &status)
	verb, denied := kube.Denied(status)
	if err != nil || !denied {
		return
	}
	r.link.layer.record.Record(history.Denial{
		Actor: r.link.actor, Verb: cmp.Or(verb, r.info.Verb), Grants: verb == "", Message: status.Message,
		Group: r.info.APIGroup, Resource: r.resource(), Namespace: r.info.Namespace,
	})
}
