package apiserver

import (
	"cmp"
	"net/http"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metascheme "k8s.io/apimachinery/pkg/apis/meta/internalversion/scheme"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
)

// readQuery fills options from the URL.
func (x *exchange) readQuery(options runtime.Object) error {
	if x.r.URL.RawQuery == "" {
		return nil
	}
	if err := metascheme.ParameterCodec.DecodeParameters(x.r.URL.Query(), metav1.SchemeGroupVersion, options); err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	return nil
}

func invalidOptions(kind string, errs field.ErrorList) error {
	if len(errs) == 0 {
		return nil
	}
	return apierrors.NewInvalid(schema.GroupKind{Group: metav1.GroupName, Kind: kind}, "", errs)
}

func (x *exchange) setOptions(options metav1.UpdateOptions) {
	x.options, x.dryRun = options, len(options.DryRun) > 0
	x.manager = cmp.Or(options.FieldManager, program(x.r), x.manager)
}

// readObject reads the options and the object of a POST or a PUT, which take
// the same ones.
func (x *exchange) readObject(body wire.Body, optionsKind string) (kube.Object, error) {
	var options metav1.UpdateOptions
	if err := x.readQuery(&options); err != nil {
		return nil, err
	}
	if err := invalidOptions(optionsKind, metav1validation.ValidateUpdateOptions(&options)); err != nil {
		return nil, err
	}
	x.setOptions(options)
	o, err := x.decode(x.carried, body)
	if err != nil {
		return nil, err
	}
	if _, nameless := o.(*authenticationv1.TokenRequest); nameless && o.GetName() == "" {
		o.SetName(x.Key.Name)
	}
	return o, x.place(o)
}

func (x *exchange) serveCreate(body wire.Body) error {
	o, err := x.readObject(body, "CreateOptions")
	if err != nil {
		return err
	}
	if isReview(x.typ) {
		return x.serveReview(o)
	}
	switch posted := o.(type) {
	case *authenticationv1.TokenRequest:
		return x.serveTokenRequest(posted)
	case *corev1.Binding:
		err = x.bind(posted)
	case *policyv1.Eviction:
		err = x.evict(posted)
	default:
		o, err = x.create(o)
		return x.replyWritten(o, true, err)
	}
	if err != nil {
		return err
	}
	return x.replySuccess(http.StatusCreated, metav1.Status{Code: http.StatusCreated})
}

func (x *exchange) serveUpdate(body wire.Body) error {
	o, err := x.readObject(body, "UpdateOptions")
	if err != nil {
		return err
	}
	return x.replyWritten(x.update(x.replaceWith(o), x.typ.CreateOnUpdate))
}

func (x *exchange) servePatch(body wire.Body) error {
	var options metav1.PatchOptions
	if err := x.readQuery(&options); err != nil {
		return err
	}
	if err := invalidOptions("PatchOptions", metav1validation.ValidatePatchOptions(&options, types.PatchType(body.Media))); err != nil {
		return err
	}
	x.setOptions(metav1.UpdateOptions{FieldManager: options.FieldManager, FieldValidation: options.FieldValidation, DryRun: options.DryRun})
	return x.replyWritten(x.patch(body, ptr.Deref(options.Force, false)))
}

func (x *exchange) replyWritten(o kube.Object, created bool, err error) error {
	switch {
	case err != nil:
		return err
	case created:
		return x.replyObject(http.StatusCreated, o)
	}
	return x.replyObject(http.StatusOK, o)
}

func (x *exchange) readDeleteOptions(body wire.Body) (options metav1.DeleteOptions, err error) {
	if len(body.Data) == 0 {
		return options, x.readQuery(&options)
	}
	if _, err := body.Into(&options); err != nil {
		return options, apierrors.NewBadRequest(err.Error())
	}
	return options, nil
}

// returnsDeleted holds the built-in resources that answer a completed delete
// with the object. The others answer with a Status.
var returnsDeleted = map[string]bool{
	"pods": true, "podtemplates": true, "services": true, "serviceaccounts": true, "namespaces": true, "resourcequotas": true,
	"persistentvolumes": true, "persistentvolumeclaims": true, "storageclasses": true,
	"csidrivers": true, "csinodes": true, "volumeattachments": true,
}

func (x *exchange) serveDelete(body wire.Body) error {
	options, err := x.readDeleteOptions(body)
	if err != nil {
		return err
	}
	o, gone, err := x.delete(options)
	if err != nil || !gone || x.typ.Custom == nil && returnsDeleted[x.typ.Resource] {
		return x.replyWritten(o, false, err)
	}
	return x.replySuccess(http.StatusOK, metav1.Status{
		Details: &metav1.StatusDetails{Name: o.GetName(), Group: x.typ.Group, Kind: x.typ.Resource, UID: o.GetUID()},
	})
}

func (x *exchange) serveDeleteCollection(body wire.Body) error {
	x.Verb, x.wholesale = kube.Delete, true
	options, err := x.readDeleteOptions(body)
	if err != nil {
		return err
	}
	items, listMeta, err := x.list()
	if err != nil {
		return err
	}
	for _, o := range items {
		x.Key.Name = o.GetName()
		if _, _, err := x.delete(options); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return x.replyList(items, listMeta)
}
