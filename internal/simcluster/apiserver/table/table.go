// Package table renders objects as the tables that `kubectl get` prints.
package table

import (
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
)

// A cell is a string, a number, a bool or nil.
type cell = any

// layout is the columns of one kind, and how to fill them.
type layout struct {
	columns []metav1.TableColumnDefinition
	row     func(kube.Object) []cell
}

// define takes headings separated by commas. Those after a "|" show only with
// -o wide.
func define[T kube.Object](headings string, row func(T) []cell) layout {
	l := layout{row: func(o kube.Object) []cell { return row(o.(T)) }}
	for priority, part := range strings.Split(headings, "|") {
		for heading := range strings.SplitSeq(part, ",") {
			column := metav1.TableColumnDefinition{Name: strings.TrimSpace(heading), Type: "string", Priority: int32(priority)}
			if column.Name == "Name" {
				column.Format = "name"
			}
			l.columns = append(l.columns, column)
		}
	}
	return l
}

var plain = define("Name, Created At", func(o kube.Object) []cell {
	return []cell{o.GetName(), o.GetCreationTimestamp().UTC().Format(time.RFC3339)}
})

// Of returns the table of objects of type t. Each row holds as much of its
// object as include asks for; by default, the metadata.
func Of(t *resource.Type, objects []kube.Object, listMeta metav1.ListMeta, include metav1.IncludeObjectPolicy) *metav1.Table {
	l, ok := layouts[t.GroupVersion().String()+" "+t.GVK().Kind]
	if t.Custom != nil {
		l = customLayout(t.Custom.AdditionalPrinterColumns)
	} else if !ok {
		l = plain
	}
	table := &metav1.Table{ListMeta: listMeta, ColumnDefinitions: l.columns, Rows: make([]metav1.TableRow, len(objects))}
	table.SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind("Table"))
	for i, o := range objects {
		row := &table.Rows[i]
		row.Cells = l.row(o)
		switch include {
		case metav1.IncludeNone:
		case metav1.IncludeObject:
			row.Object.Object = o
		default:
			row.Object.Object = wire.MetadataOf(o)
		}
	}
	return table
}

func age(o kube.Object) string { return since(o.GetCreationTimestamp().Time) }

func since(t time.Time) string {
	if t.IsZero() {
		return "<unknown>"
	}
	return duration.HumanDuration(time.Since(t))
}
