package apiserver

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/discovery"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/openapi"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
)

var errNoSuchPath = apierrors.NewGenericServerResponse(http.StatusNotFound, "", schema.GroupResource{}, "", "", 0, false)

// exchange is a call that came over HTTP.
type exchange struct {
	*call
	w      http.ResponseWriter
	r      *http.Request
	format wire.Format
	// carried is the type of the objects in the request and the reply.
	carried *resource.Type
}

// ServeHTTP answers a request of the Kubernetes API. Its actor is the one in
// its context, or else the first word of its User-Agent.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if kube.ActorOf(r.Context()) == "" {
		r = r.WithContext(kube.WithActor(r.Context(), program(r)))
	}
	if err := s.authorizeHTTP(r); err != nil {
		wire.Plain.Fail(w, err)
		return
	}
	path, ok := wire.ParsePath(r.URL.Path)
	if !ok {
		s.serveOther(w, r)
		return
	}
	x := &exchange{w: w, r: r, format: wire.Plain}
	if err := x.route(s, path); err != nil {
		x.format.Fail(w, err)
		return
	}
	if err := x.serve(); err != nil {
		x.sendWarnings()
		x.format.Fail(w, x.report(err))
	}
}

// program returns the first word of a request's User-Agent.
func program(r *http.Request) string {
	name, _, _ := strings.Cut(r.UserAgent(), "/")
	name, _, _ = strings.Cut(name, " ")
	return name
}

// serveOther answers for the paths that name no resource.
func (s *Server) serveOther(w http.ResponseWriter, r *http.Request) {
	switch path := r.URL.Path; {
	case r.Method != http.MethodGet:
		wire.Plain.Fail(w, errNoSuchPath)
	case path == "/healthz" || path == "/livez" || path == "/readyz":
		_, _ = w.Write([]byte("ok")) // a client that has gone cannot be told
	case slices.Contains(unmodelledPaths, path):
		wire.Plain.Fail(w, s.notModelled(r.Context(), "the API server's "+path))
	case strings.HasPrefix(path, "/openapi/"):
		if err := openapi.Serve(w, r, s.types.Load()); err != nil {
			wire.Plain.Fail(w, err)
		}
	case !discovery.Serve(w, r, s.types.Load()):
		wire.Plain.Fail(w, errNoSuchPath)
	}
}

// route finds what a request asks for, and of which resource.
func (x *exchange) route(s *Server, path wire.Path) (err error) {
	t := s.types.Load().ForResource(path.GroupVersionResource)
	if what := unmodelledAt(path, t); what != "" {
		return s.notModelled(x.r.Context(), what)
	}
	if t == nil || !t.Namespaced && path.Namespace != "" || t.Namespaced && path.Namespace == "" && path.Name != "" {
		return errNoSuchPath
	}
	verbs := t.Verbs()
	x.carried = t
	if path.Subresource != "" {
		subs := t.Subresources()
		i := slices.IndexFunc(subs, func(sub resource.Subresource) bool { return sub.Name == path.Subresource })
		if i < 0 && t.Custom != nil {
			return apierrors.NewNotFound(t.GroupResource(), path.Name)
		}
		if i < 0 {
			return errNoSuchPath
		}
		verbs, x.carried = subs[i].Verbs, subs[i].Type
	}
	verb := verbOf(x.r, path)
	if !slices.Contains(verbs, string(verb)) || t.Namespaced && path.Namespace == "" && verb != kube.List && verb != kube.Watch {
		return apierrors.NewGenericServerResponse(http.StatusMethodNotAllowed, "", schema.GroupResource{}, "", "", 0, false)
	}
	if x.format, err = wire.Negotiate(x.r.Header.Get("Accept"), x.carried.Custom != nil); err != nil {
		return err
	}
	x.format.Memo, x.call = s.memo, s.newCall(x.r.Context(), verb, t, path.Namespace, path.Name)
	x.Subresource, x.user.Username = path.Subresource, x.Actor
	if u := impersonated(x.r); u != nil {
		x.user.Username, x.user.Groups = u.GetName(), u.GetGroups()
	}
	if t.Custom != nil && t.Custom.Deprecated {
		x.warn(*cmp.Or(t.Custom.DeprecationWarning, new(fmt.Sprintf("%s %s is deprecated", t.GroupVersion(), t.GVK().Kind))))
	}
	return nil
}

const deleteCollection kube.Verb = "deletecollection"

// verbOf returns "" if the method makes no sense for the path.
func verbOf(r *http.Request, path wire.Path) kube.Verb {
	if path.Name != "" && !path.Watch {
		if r.Method == http.MethodPost && path.Subresource == "" {
			return ""
		}
		return objectVerbs[r.Method]
	}
	if r.Method == http.MethodGet {
		watch, values := false, r.URL.Query()["watch"]
		_ = runtime.Convert_Slice_string_To_bool(&values, &watch, nil)
		if watch || path.Watch { // it cannot fail
			return kube.Watch
		}
	} else if path.Watch {
		return ""
	}
	return collectionVerbs[r.Method]
}

var (
	objectVerbs = map[string]kube.Verb{
		http.MethodGet: kube.Get, http.MethodPost: kube.Create, http.MethodPut: kube.Update, http.MethodPatch: kube.Patch, http.MethodDelete: kube.Delete,
	}
	collectionVerbs = map[string]kube.Verb{http.MethodGet: kube.List, http.MethodPost: kube.Create, http.MethodDelete: deleteCollection}
)

func (x *exchange) serve() error {
	if hook := x.server.beforeRead; hook != nil && (x.Verb == kube.Get || x.Verb == kube.List || x.Verb == kube.Watch) {
		hook(x.Key)
	}
	switch x.Verb {
	case kube.Get:
		return x.serveGet()
	case kube.List:
		return x.serveList()
	case kube.Watch:
		return x.serveWatch()
	}
	body, err := wire.ReadBody(x.r)
	if err != nil {
		return err
	}
	switch x.Verb {
	case kube.Create:
		return x.serveCreate(body)
	case kube.Update:
		return x.serveUpdate(body)
	case kube.Patch:
		return x.servePatch(body)
	case kube.Delete:
		return x.serveDelete(body)
	}
	return x.serveDeleteCollection(body)
}

func (x *exchange) serveGet() error {
	o, err := x.get()
	switch gr := x.typ.GroupResource(); {
	case x.Subresource != "scale":
	case err == nil:
		o, err = x.typ.ScaleOf(o)
	case apierrors.IsNotFound(err) && x.typ.Custom == nil && x.server.Version().MissingScaleIsBlamed(gr.Resource):
		err = apierrors.NewNotFound(schema.GroupResource{Group: gr.Group, Resource: gr.Resource + "/scale"}, x.Key.Name)
	}
	if err != nil {
		return err
	}
	return x.replyObject(http.StatusOK, o)
}
