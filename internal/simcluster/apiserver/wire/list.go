package wire

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
)

// protobufList is any built-in list kind, in a form that only protobuf can send.
type protobufList struct {
	metav1.List
	items []kube.Object
}

func (l *protobufList) marshal(m *Memo) ([]byte, error) {
	const metadataField, itemsField = 1, 2
	header, err := l.ListMeta.Marshal()
	parts := [][]byte{protowire.AppendBytes(protowire.AppendTag(nil, metadataField, protowire.BytesType), header)}
	for i := 0; err == nil && i < len(l.items); i++ {
		var item []byte
		item, err = m.encode(l.items[i], true)
		parts = append(parts, protowire.AppendVarint(protowire.AppendTag(nil, itemsField, protowire.BytesType), uint64(len(item))), item)
	}
	return bytes.Join(parts, nil), err
}

// List returns the list kind of t, holding items, to be sent in this format.
func (f Format) List(t *resource.Type, items []kube.Object, listMeta metav1.ListMeta) (runtime.Object, error) {
	if f.Media == Protobuf {
		list := &protobufList{metav1.List{ListMeta: listMeta}, items}
		list.SetGroupVersionKind(t.ListKind())
		return list, nil
	}
	var list runtime.Object = &unstructured.UnstructuredList{}
	if t.Custom == nil {
		var err error
		if list, err = resource.Scheme.New(t.ListKind()); err != nil {
			return nil, err
		}
	}
	list.GetObjectKind().SetGroupVersionKind(t.ListKind())
	header := list.(metav1.ListInterface)
	header.SetResourceVersion(listMeta.ResourceVersion)
	header.SetContinue(listMeta.Continue)
	header.SetRemainingItemCount(listMeta.RemainingItemCount)

	objects := make([]runtime.Object, len(items))
	for i, o := range items {
		objects[i] = o
	}
	if err := meta.SetList(list, objects); err != nil || t.Custom != nil {
		return list, err
	}
	// The items of a built-in list carry no kind. They are copies by now.
	return list, meta.EachListItem(list, func(o runtime.Object) error {
		o.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
		return nil
	})
}

// MetadataOf returns the metadata view of an object.
func MetadataOf(o kube.Object) *metav1.PartialObjectMetadata {
	partial := meta.AsPartialObjectMetadata(o)
	partial.SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind("PartialObjectMetadata"))
	return partial
}

// MetadataList returns the metadata view of a list.
func MetadataList(items []kube.Object, listMeta metav1.ListMeta) *metav1.PartialObjectMetadataList {
	list := &metav1.PartialObjectMetadataList{ListMeta: listMeta}
	list.SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind("PartialObjectMetadataList"))
	for _, o := range items {
		list.Items = append(list.Items, *MetadataOf(o))
	}
	return list
}
