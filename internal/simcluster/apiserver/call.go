package apiserver

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/webhook"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

// call is one request on its way through the server.
type call struct {
	kube.Request
	server *Server
	ctx    context.Context
	// typ is the resource that the request names, in the version that it names.
	typ *resource.Type

	manager string // owns the fields that the call sets
	user    authenticationv1.UserInfo
	dryRun  bool
	// sentUID is the UID in the body of a PUT, which is a precondition.
	sentUID types.UID
	// options are those of a create, update or patch, as the client gave them.
	options metav1.UpdateOptions
	// wholesale is set when the call deletes a collection.
	wholesale bool
	warnings  []string
}

func (s *Server) newCall(ctx context.Context, verb kube.Verb, t *resource.Type, namespace, name string) *call {
	actor := kube.ActorOf(ctx)
	c := &call{
		Request: kube.Request{Actor: actor, Verb: verb, Key: t.Key(namespace, name)},
		server:  s, ctx: ctx, typ: t, manager: actor,
		user: authenticationv1.UserInfo{Username: actor, Groups: []string{"system:masters", "system:authenticated"}},
	}
	// Built-in actors appear under the names that they have on a real cluster.
	switch {
	case actor == "":
		c.manager = "unknown"
	case actor == "scheduler":
		c.manager, c.user.Username = "kube-scheduler", "system:kube-scheduler"
	case actor == "garbage-collector":
		c.manager, c.user.Username = "kube-controller-manager", "system:serviceaccount:kube-system:generic-garbage-collector"
	case strings.HasSuffix(actor, "-controller"):
		c.manager, c.user.Username = "kube-controller-manager", "system:serviceaccount:kube-system:"+actor
	}
	return c
}

// derive returns a call that c makes on its caller's behalf.
func (c *call) derive(verb kube.Verb, key kube.Key, subresource string) *call {
	derived := *c
	derived.Request = kube.Request{Actor: c.Actor, Verb: verb, Key: key, Subresource: subresource}
	derived.typ = c.server.types.Load().ForKind(key.GroupKind)
	return &derived
}

// report tells the observer if a write was refused, and returns the API error.
func (c *call) report(err error) error {
	if err == nil {
		return nil
	}
	status := *wire.StatusOf(err)
	read := c.Verb == kube.Get || c.Verb == kube.List || c.Verb == kube.Watch
	// What is not modelled has been reported as that, and is no fault of the actor.
	if !read && !c.dryRun && status.Code != http.StatusNotImplemented {
		c.server.observer.Refused(kube.Refusal{Request: c.Request, Status: status})
	}
	return &apierrors.StatusError{ErrStatus: status}
}

func (c *call) warn(warning string) {
	if !slices.Contains(c.warnings, warning) {
		c.warnings = append(c.warnings, warning)
	}
}

func (c *call) notFound() error {
	return apierrors.NewNotFound(c.typ.GroupResource(), c.Key.Name)
}

func (c *call) conflict(format string, args ...any) error {
	return apierrors.NewConflict(c.typ.GroupResource(), c.Key.Name, fmt.Errorf(format, args...))
}

// get returns the object that the call names, in the call's version.
func (c *call) get() (kube.Object, error) {
	o := c.server.Get(c.Key)
	if o == nil {
		return nil, c.notFound()
	}
	return c.convert(o, c.typ)
}

// convert returns o itself if it already has that type.
func (c *call) convert(o kube.Object, to *resource.Type) (kube.Object, error) {
	switch {
	case o.GetObjectKind().GroupVersionKind() == to.GVK():
		return o, nil
	case to.Custom != nil:
		return c.server.caller.Convert(c.ctx, o, to)
	}
	return to.ConvertBuiltin(o)
}

func (c *call) write() resource.Write {
	return resource.Write{Manager: c.manager, Subresource: c.Subresource, Version: c.server.Version(), Convert: c.convert}
}

// own records the call's manager as the owner of what o changes in old, which
// is nil on a create.
func (c *call) own(t *resource.Type, o, old kube.Object) {
	if old == nil {
		old = t.New()
	}
	compared := o
	// A status write owns nothing in the spec, so comparing that would be wasted.
	// But a custom spec that was changed may not fit its schema, and that has an effect.
	if c.Subresource == "status" && len(t.Equivalents) == 1 && (t.Custom == nil || resource.SameSpec(o, old)) {
		compared, old = resource.WithoutSpec(o), resource.WithoutSpec(old)
	}
	if t.Own(c.write(), compared, old) != nil || kinds.LacksListKey(o, c.server.Version()) {
		// An object that does not fit its schema is for validation to refuse.
		compared.SetManagedFields(nil)
		if c.server.Version().OwnersOutliveMisfits() {
			compared.SetManagedFields(old.GetManagedFields())
		}
	}
	resource.CopyManagedFields(o, compared)
}

// place checks that o is the object that the call names.
func (c *call) place(o kube.Object) error {
	if namespace := o.GetNamespace(); c.typ.Namespaced && namespace != "" && namespace != c.Key.Namespace {
		return apierrors.NewBadRequest("the namespace of the provided object does not match the namespace sent on the request")
	}
	o.SetNamespace(c.Key.Namespace)
	if c.Key.Name != "" && o.GetName() != c.Key.Name {
		return apierrors.NewBadRequest(fmt.Sprintf("the name of the object (%s) does not match the name on the URL (%s)", o.GetName(), c.Key.Name))
	}
	return nil
}

// review describes the call to admission, with objects of type t.
func (c *call) review(operation admissionv1.Operation, t *resource.Type, o, old kube.Object) *webhook.Request {
	r := &webhook.Request{
		Operation: operation, Resource: c.typ, Type: t, Subresource: c.Subresource,
		Namespace: c.Key.Namespace, Name: c.Key.Name, Object: o, Old: old, DryRun: c.dryRun, User: c.user,
		Convert: c.convert, Default: c.server.setDefaults, Warn: c.warn,
	}
	if c.Key.GroupKind == resource.Namespace {
		r.Namespace = c.Key.Name
	}
	switch operation {
	case admissionv1.Create:
		r.Options = asOptions(new(metav1.CreateOptions(c.options)), "CreateOptions")
	case admissionv1.Update:
		r.Options = asOptions(new(c.options), "UpdateOptions")
	}
	if namespace := c.server.Get(kube.Key{GroupKind: resource.Namespace, Name: c.Key.Namespace}); namespace != nil {
		r.NamespaceLabels = namespace.GetLabels()
	}
	return r
}

func asOptions(options runtime.Object, kind string) runtime.Object {
	options.GetObjectKind().SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind(kind))
	return options
}

// admit runs both phases of admission, for a write with nothing between them.
func (c *call) admit(r *webhook.Request) error {
	if err := c.server.webhooks.Load().Mutate(c.ctx, r, func() error { return nil }); err != nil {
		return err
	}
	return c.approve(r)
}

// approve is the validating phase of admission.
func (c *call) approve(r *webhook.Request) error {
	c.flagUnenforced(r)
	return c.server.webhooks.Load().Validate(c.ctx, r)
}
