package apiserver

import (
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/table"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
)

// view returns as much of an object as the client asked to see.
func (x *exchange) view(o kube.Object) runtime.Object {
	switch x.format.View {
	case wire.Metadata:
		return wire.MetadataOf(o)
	case wire.Table:
		return x.table([]kube.Object{o}, metav1.ListMeta{ResourceVersion: o.GetResourceVersion()})
	default:
		return o
	}
}

func (x *exchange) table(items []kube.Object, listMeta metav1.ListMeta) *metav1.Table {
	return table.Of(x.carried, items, listMeta, metav1.IncludeObjectPolicy(x.r.URL.Query().Get("includeObject")))
}

// shown returns o without what a reply leaves out.
func (x *exchange) shown(o kube.Object) kube.Object {
	if x.carried.Hide != nil {
		o = resource.Copy(o)
		x.carried.Hide(o, x.format.View == wire.Metadata)
	}
	return o
}

func (x *exchange) replyObject(code int, o kube.Object) error {
	return x.reply(code, x.view(x.shown(o)))
}

func (x *exchange) replyList(items []kube.Object, listMeta metav1.ListMeta) error {
	for i, o := range items {
		items[i] = x.shown(o)
	}
	if x.format.View == wire.Metadata {
		return x.reply(http.StatusOK, wire.MetadataList(items, listMeta))
	}
	if x.format.View == wire.Table {
		return x.reply(http.StatusOK, x.table(items, listMeta))
	}
	list, err := x.format.List(x.typ, items, listMeta)
	if err != nil {
		return err
	}
	return x.reply(http.StatusOK, list)
}

func (x *exchange) replySuccess(code int, status metav1.Status) error {
	status.TypeMeta, status.Status = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, metav1.StatusSuccess
	return x.reply(code, &status)
}

func (x *exchange) reply(code int, o runtime.Object) error {
	x.sendWarnings()
	return x.format.Reply(x.w, code, o)
}

func (x *exchange) sendWarnings() {
	const miscellaneousPersistent = 299
	for _, warning := range x.warnings {
		if header, err := utilnet.NewWarningHeader(miscellaneousPersistent, "-", warning); err == nil {
			x.w.Header().Add("Warning", header)
		}
	}
	x.warnings = nil
}
