package podnet

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"regexp"
	"slices"
	"strconv"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apiserver/pkg/endpoints/request"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/memwire"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/rbac"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// API is a cluster's API server, with the subresources that lead to pods served here.
type API struct {
	*Network
	Cluster http.Handler
	Version func() kinds.Version
}

// subresources are by their name in a role.
var subresources = map[string]func(exchange) error{
	"pods/exec":        exchange.exec,
	"pods/portforward": exchange.portForward,
	"pods/log":         exchange.log,
	"pods/proxy":       exchange.proxyToPod,
	"services/proxy":   exchange.proxyToService,
}

// exchange is one request to a subresource.
type exchange struct {
	API
	w     http.ResponseWriter
	r     *http.Request
	info  *request.RequestInfo
	actor string
}

// leadsToPods spares most requests a closer look.
var leadsToPods = regexp.MustCompile(`^/api/v1/namespaces/[^/]+/(pods|services)/[^/]+/(\w+)`)

func (a API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m := leadsToPods.FindStringSubmatch(r.URL.Path)
	if m == nil || subresources[m[1]+"/"+m[2]] == nil {
		a.Cluster.ServeHTTP(w, r)
		return
	}
	x := exchange{API: a, w: w, r: r, actor: kube.ActorOf(r.Context())}
	var err error
	if x.info, err = wire.RequestInfo(r); err == nil {
		err = x.authorize(x.info.Verb)
	}
	if err == nil && memwire.IsUpgrade(r) && x.info.Subresource != "proxy" && a.Version().WebSocketsNeedCreate() {
		err = x.authorize(string(kube.Create))
	}
	if err == nil {
		err = subresources[m[1]+"/"+m[2]](x)
	}
	if err != nil {
		wire.Plain.Fail(w, err)
	}
}

// authorize asks the cluster, which may be a real one.
func (x exchange) authorize(verb string) error {
	user := x.r.Header.Get(authenticationv1.ImpersonateUserHeader)
	if user == "" {
		return nil
	}
	asked := authorizationv1.ResourceAttributes{
		Verb: verb, Resource: x.info.Resource, Subresource: x.info.Subresource, Namespace: x.info.Namespace, Name: x.info.Name,
	}
	client, err := authorizationclient.NewForConfig(&rest.Config{
		Host: "http://cluster.invalid", Transport: memwire.Transport(x.Cluster), Impersonate: rest.ImpersonationConfig{UserName: user},
	})
	if err != nil {
		return err
	}
	review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &asked}}
	review, err = client.SelfSubjectAccessReviews().Create(x.r.Context(), review, metav1.CreateOptions{})
	if err != nil || review.Status.Allowed {
		return err
	}
	return rbac.Forbidden(rbac.Request{
		User: rbac.User(user, nil), Verb: verb, ResourceRequest: true,
		Resource: asked.Resource, Subresource: asked.Subresource, Namespace: asked.Namespace, Name: asked.Name,
	})
}

// pod returns the one of a name, if it has a node to ask.
func (x exchange) pod(name string) (*corev1.Pod, error) {
	pod, exists := x.Record.Get(typed.Pods.Key(x.info.Namespace, name)).(*corev1.Pod)
	switch {
	case !exists:
		return nil, apierrors.NewNotFound(corev1.Resource("pods"), name)
	case pod.Spec.NodeName == "":
		return nil, apierrors.NewBadRequest(fmt.Sprintf("pod %s does not have a host assigned", name))
	}
	return pod, nil
}

func (x exchange) log() error {
	pod, err := x.pod(x.info.Name)
	if err != nil {
		return err
	}
	call := history.Call{Actor: x.actor, Pod: kube.KeyOf(pod), Request: history.ReadLog, Outcome: history.Assumed}
	text := ""
	rules := x.rulesFor(pod)
	if i := slices.IndexFunc(rules, func(r Rule) bool { return r.Log != "" }); i >= 0 {
		call.Outcome, text = history.Answered, x.render(rules[i].Log, pod)
	}
	x.Record.Record(call)
	x.w.Header().Set("Content-Type", "text/plain")
	_, _ = io.WriteString(x.w, text) // Nobody is left to tell if the client has gone.
	return nil
}

func (x exchange) proxyToPod() error {
	scheme, name, port, _ := utilnet.SplitSchemeNamePort(x.info.Name)
	pod, err := x.pod(name)
	if err != nil {
		return err
	}
	const httpPort = 80
	x.proxy(scheme, target{pod, cmp.Or(portOf(pod, port), httpPort)})
	return nil
}

func (x exchange) proxyToService() error {
	scheme, name, port, _ := utilnet.SplitSchemeNamePort(x.info.Name)
	service := x.service(x.info.Namespace, name)
	if service == nil {
		return apierrors.NewNotFound(corev1.Resource("services"), name)
	}
	t, found := x.targetBehind(service, port)
	if !found {
		return apierrors.NewServiceUnavailable(fmt.Sprintf("no endpoints available for service %q", x.info.Name))
	}
	x.proxy(scheme, t)
	return nil
}

func (x exchange) proxy(scheme string, t target) {
	path := x.r.URL.Path[len(leadsToPods.FindString(x.r.URL.Path)):]
	proxy := httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = cmp.Or(scheme, "http"), net.JoinHostPort(t.pod.Status.PodIP, strconv.Itoa(t.port))
			r.Out.URL.Path, r.Out.URL.RawPath = cmp.Or(path, "/"), ""
		},
		Transport: &http.Transport{
			DialContext:       func(ctx context.Context, _, _ string) (net.Conn, error) { return x.connect(ctx, x.actor, t) },
			DisableKeepAlives: true,
			// An API server does not check a pod's certificate either.
			TLSClientConfig: &tls.Config{InsecureSkipVerify: true},
		},
		ErrorLog: log.New(io.Discard, "", 0),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			wire.Plain.Fail(w, apierrors.NewServiceUnavailable("error trying to reach service: "+err.Error()))
		},
	}
	proxy.ServeHTTP(x.w, x.r)
}
