package apiserver

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	listvalidation "k8s.io/apimachinery/pkg/apis/meta/internalversion/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
)

// query is the options of a list or a watch, with both selectors set.
type query struct {
	metainternal.ListOptions
	// resource version is ResourceVersion as a number, or zero.
	resourceVersion uint64
}

func (x *exchange) readListOptions() (*query, error) {
	// This is what readQuery would do, without its look-ups in the scheme.
	q, values, sent := &query{}, x.r.URL.Query(), &metav1.ListOptions{}
	if err := cmp.Or(metav1.Convert_url_Values_To_v1_ListOptions(&values, sent, nil),
		metainternal.Convert_v1_ListOptions_To_internalversion_ListOptions(sent, &q.ListOptions, nil)); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	q.Watch = x.Verb == kube.Watch
	if err := invalidOptions("ListOptions", listvalidation.ValidateListOptions(&q.ListOptions, true)); err != nil {
		return nil, err
	}
	if q.LabelSelector == nil {
		q.LabelSelector = labels.Everything()
	}
	if q.FieldSelector == nil {
		q.FieldSelector = fields.Everything()
	}
	if x.Key.Name != "" {
		q.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, x.Key.Name)
	}
	for _, term := range q.FieldSelector.Requirements() {
		if !fieldsOf(x.typ, x.typ.New()).Has(term.Field) {
			return nil, apierrors.NewBadRequest("field label not supported: " + term.Field)
		}
	}
	if q.ResourceVersion != "" {
		var err error
		if q.resourceVersion, err = strconv.ParseUint(q.ResourceVersion, 10, 64); err != nil {
			return nil, apierrors.NewBadRequest("invalid resource version: " + err.Error())
		}
	}
	if latest := x.server.store.ResourceVersion(); q.resourceVersion > latest {
		err := apierrors.NewTimeoutError(fmt.Sprintf("Too large resource version: %d, current: %d", q.resourceVersion, latest), 1)
		err.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: metav1.CauseTypeResourceVersionTooLarge, Message: "Too large resource version"}}
		return nil, err
	}
	return q, nil
}

func fieldsOf(t *resource.Type, o kube.Object) fields.Set {
	set := fields.Set{}
	if t.Fields != nil {
		set = t.Fields(o)
	}
	set[metav1.ObjectNameField] = o.GetName()
	// A built-in kind with selectors of its own has this one only where it makes sense.
	if t.Namespaced || t.Fields == nil || t.Custom != nil {
		set["metadata.namespace"] = o.GetNamespace()
	}
	return set
}

// selected returns a stored object in the request's version if the query
// matches it, and otherwise nil.
func (x *exchange) selected(q *query, o kube.Object) (kube.Object, error) {
	if o == nil || x.Key.Namespace != "" && o.GetNamespace() != x.Key.Namespace ||
		!q.LabelSelector.Empty() && !q.LabelSelector.Matches(labels.Set(o.GetLabels())) {
		return nil, nil
	}
	o, err := x.convert(o, x.typ)
	if err != nil || !q.FieldSelector.Empty() && !q.FieldSelector.Matches(fieldsOf(x.typ, o)) {
		return nil, err
	}
	return o, nil
}

// bookmark is what a continue token holds.
type bookmark struct {
	ResourceVersion uint64 `json:"rv"`
	Namespace       string `json:"namespace"`
	// Name is that of the last object sent.
	Name string `json:"name"`
}

func (b bookmark) token() string {
	data, _ := json.Marshal(b) // strings and a number always encode
	return base64.RawURLEncoding.EncodeToString(data)
}

func parseToken(token string) (b bookmark, err error) {
	data, err := base64.RawURLEncoding.DecodeString(token)
	if err == nil {
		err = json.Unmarshal(data, &b)
	}
	if err != nil {
		return b, apierrors.NewBadRequest("continue key is not valid: " + err.Error())
	}
	return b, nil
}

func (x *exchange) serveList() error {
	items, listMeta, err := x.list()
	if err != nil {
		return err
	}
	return x.replyList(items, listMeta)
}

// list returns one page.
func (x *exchange) list() (items []kube.Object, listMeta metav1.ListMeta, err error) {
	q, err := x.readListOptions()
	if err != nil {
		return nil, listMeta, err
	}
	candidates, resourceVersion, err := x.snapshot(q)
	if err != nil {
		return nil, listMeta, err
	}
	listMeta.ResourceVersion = strconv.FormatUint(resourceVersion, 10)
	// A real server answers version 0 from its cache, which does not page.
	paged := q.Limit > 0 && q.ResourceVersion != "0"
	for i, candidate := range candidates {
		if paged && int64(len(items)) == q.Limit {
			last := items[len(items)-1]
			listMeta.Continue = bookmark{resourceVersion, last.GetNamespace(), last.GetName()}.token()
			if q.LabelSelector.Empty() && q.FieldSelector.Empty() {
				listMeta.RemainingItemCount = new(int64(len(candidates) - i))
			}
			break
		}
		o, err := x.selected(q, candidate)
		if err != nil {
			return nil, listMeta, err
		}
		if o != nil {
			items = append(items, o)
		}
	}
	return items, listMeta, nil
}

// snapshot returns the objects from which a page is drawn. Every page of a list
// shows the same resource version.
func (x *exchange) snapshot(q *query) ([]kube.Object, uint64, error) {
	from := bookmark{ResourceVersion: q.resourceVersion}
	switch {
	case q.Continue != "" && q.resourceVersion != 0:
		return nil, 0, apierrors.NewBadRequest("specifying resource version is not allowed when using continue")
	case q.Continue != "":
		var err error
		if from, err = parseToken(q.Continue); err != nil {
			return nil, 0, err
		}
	case q.ResourceVersionMatch != metav1.ResourceVersionMatchExact:
		objects, resourceVersion := x.server.store.List(x.Key.GroupKind, x.Key.Namespace)
		return objects, resourceVersion, nil
	}
	objects, err := x.server.store.ListAt(x.Key.GroupKind, x.Key.Namespace, from.ResourceVersion)
	if err != nil {
		return nil, 0, expired(from.ResourceVersion)
	}
	start, found := slices.BinarySearchFunc(objects, x.typ.Key(from.Namespace, from.Name), func(o kube.Object, key kube.Key) int {
		return x.typ.Key(o.GetNamespace(), o.GetName()).Compare(key)
	})
	if found {
		start++
	}
	return objects[start:], from.ResourceVersion, nil
}

func expired(resourceVersion uint64) error {
	return apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d", resourceVersion))
}
