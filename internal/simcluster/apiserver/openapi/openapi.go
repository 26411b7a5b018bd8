// Package openapi serves as much of /openapi/v2 and /openapi/v3 as kubectl needs
// to validate, compute patches and explain: every type's schema, and the patch
// operation of every resource.
package openapi

import (
	"encoding/json"
	"net/http"
	"path"
	"strings"

	gnostic "github.com/google/gnostic-models/openapiv2"
	"google.golang.org/protobuf/proto"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/resource"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
)

const (
	kindExtension = "x-kubernetes-group-version-kind"
	v3Prefix      = "/openapi/v3"
	v2Protobuf    = "application/com.github.proto-openapi.spec.v2.v1.0+protobuf"
)

// Serve answers a request below /openapi/.
func Serve(w http.ResponseWriter, r *http.Request, set *resource.Set) error {
	var served, wanted []*resource.Type
	for _, t := range set.All() {
		if t.Served() {
			served = append(served, t)
			if r.URL.Path == v3Prefix+root(t) {
				wanted = append(wanted, t)
			}
		}
	}
	info := &spec.Info{InfoProps: spec.InfoProps{Title: "Kubernetes", Version: "v" + set.Version.String()}}
	media := wire.JSON
	var data []byte
	var err error
	switch {
	case r.URL.Path == "/openapi/v2":
		if data, err = json.Marshal(v2(info, served)); err == nil && strings.Contains(r.Header.Get("Accept"), "protobuf") {
			media = v2Protobuf
			data, err = toProtobuf(data)
		}
	case r.URL.Path == v3Prefix:
		data, err = json.Marshal(v3Index(served))
	case len(wanted) > 0:
		data, err = json.Marshal(v3(info, wanted))
	default:
		err = apierrors.NewNotFound(schema.GroupResource{Resource: "document"}, r.URL.Path)
	}
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", media)
	_, _ = w.Write(data) // a client that has gone cannot be told
	return nil
}

func root(t *resource.Type) string {
	if t.Group == "" {
		return "/api/" + t.Version
	}
	return "/apis/" + t.GroupVersion().String()
}

func objectPath(t *resource.Type) string {
	if t.Namespaced {
		return path.Join(root(t), "namespaces/{namespace}", t.Resource, "{name}")
	}
	return path.Join(root(t), t.Resource, "{name}")
}

func kindOf(t *resource.Type) map[string]string {
	return map[string]string{"group": t.Group, "version": t.Version, "kind": t.GVK().Kind}
}

func patchTypes(t *resource.Type) []string {
	media := []string{string(types.JSONPatchType), string(types.MergePatchType), string(types.ApplyPatchType)}
	if t.Custom == nil {
		media = append(media, string(types.StrategicMergePatchType))
	}
	return media
}

// patchParameters tell kubectl that it can leave validation to the server.
var patchParameters = []string{"dryRun", "fieldManager", "fieldValidation"}

type location struct {
	URL string `json:"serverRelativeURL"`
}

func v3Index(served []*resource.Type) map[string]map[string]location {
	paths := map[string]location{}
	for _, t := range served {
		paths[root(t)[1:]] = location{v3Prefix + root(t)}
	}
	return map[string]map[string]location{"paths": paths}
}

func v3(info *spec.Info, served []*resource.Type) *spec3.OpenAPI {
	m := models{schemas: map[string]*spec.Schema{}, v3: true}
	paths := map[string]*spec3.Path{}
	for _, t := range served {
		m.add(t)
		patch := &spec3.Operation{}
		patch.AddExtension(kindExtension, kindOf(t))
		patch.RequestBody = &spec3.RequestBody{RequestBodyProps: spec3.RequestBodyProps{Content: map[string]*spec3.MediaType{}}}
		for _, media := range patchTypes(t) {
			patch.RequestBody.Content[media] = &spec3.MediaType{}
		}
		for _, name := range patchParameters {
			patch.Parameters = append(patch.Parameters, &spec3.Parameter{ParameterProps: spec3.ParameterProps{Name: name, In: "query", Schema: spec.StringProperty()}})
		}
		paths[objectPath(t)] = &spec3.Path{PathProps: spec3.PathProps{Patch: patch}}
	}
	return &spec3.OpenAPI{Version: "3.0.0", Info: info, Paths: &spec3.Paths{Paths: paths}, Components: &spec3.Components{Schemas: m.schemas}}
}

func v2(info *spec.Info, served []*resource.Type) *spec.Swagger {
	m := models{schemas: map[string]*spec.Schema{}}
	document := spec.SwaggerProps{Swagger: "2.0", Info: info, Paths: &spec.Paths{Paths: map[string]spec.PathItem{}}, Definitions: spec.Definitions{}}
	for _, t := range served {
		m.add(t)
		patch := &spec.Operation{OperationProps: spec.OperationProps{
			Consumes:  patchTypes(t),
			Responses: &spec.Responses{ResponsesProps: spec.ResponsesProps{Default: &spec.Response{ResponseProps: spec.ResponseProps{Description: "OK"}}}},
		}}
		patch.AddExtension(kindExtension, kindOf(t))
		for _, name := range patchParameters {
			patch.Parameters = append(patch.Parameters, spec.Parameter{ParamProps: spec.ParamProps{Name: name, In: "query"}, SimpleSchema: spec.SimpleSchema{Type: "string"}})
		}
		document.Paths.Paths[objectPath(t)] = spec.PathItem{PathItemProps: spec.PathItemProps{Patch: patch}}
	}
	for name, s := range m.schemas {
		document.Definitions[name] = *s
	}
	return &spec.Swagger{SwaggerProps: document}
}

func toProtobuf(v2JSON []byte) ([]byte, error) {
	document, err := gnostic.ParseDocument(v2JSON)
	if err != nil {
		return nil, err
	}
	return proto.Marshal(document)
}
