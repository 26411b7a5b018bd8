package table

import (
	"reflect"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/jsonpath"
)

type printerColumn = apiextensionsv1.CustomResourceColumnDefinition

func customLayout(columns []printerColumn) layout {
	if len(columns) == 0 {
		columns = []printerColumn{{Name: "Age", Type: "date", JSONPath: ".metadata.creationTimestamp"}}
	}
	l := define("Name", func(u *unstructured.Unstructured) []cell {
		cells := []cell{u.GetName()}
		for _, column := range columns {
			cells = append(cells, customCell(column, u))
		}
		return cells
	})
	for _, c := range columns {
		l.columns = append(l.columns, metav1.TableColumnDefinition{Name: c.Name, Type: c.Type, Format: c.Format, Description: c.Description, Priority: c.Priority})
	}
	return l
}

// customCell returns nil where the path leads nowhere, or to the wrong type.
func customCell(column printerColumn, u *unstructured.Unstructured) cell {
	path := jsonpath.New(column.Name).AllowMissingKeys(true)
	if path.Parse("{"+column.JSONPath+"}") != nil {
		return nil
	}
	results, err := path.FindResults(u.Object)
	if err != nil || len(results) == 0 || len(results[0]) == 0 {
		return nil
	}
	first := results[0][0].Interface()
	if column.Type == "string" && first != nil {
		var text strings.Builder
		if path.PrintResults(&text, []reflect.Value{reflect.ValueOf(first)}) == nil {
			return text.String()
		}
	}
	switch value := first.(type) {
	case int64, float64:
		if column.Type == "integer" || column.Type == "number" {
			return value
		}
	case bool:
		if column.Type == "boolean" {
			return value
		}
	case string:
		if at, err := time.Parse(time.RFC3339, value); err == nil && column.Type == "date" {
			return since(at)
		}
	}
	return nil
}
