package prerequisite

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
)

func TestNodesAreWhatTheSamplesSelect(t *testing.T) {
	const defaults = "node-a zone-a %[1]s, node-b zone-b %[1]s, node-c zone-c %[1]s"
	for spec, want := range map[string]string{
		"{replicas: 3}":               "",
		"{nodeSelector: {disk: ssd}}": fmt.Sprintf(defaults, "disk=ssd"),
		"{a: {nodeSelector: {pool: a}}, b: {nodeSelector: {pool: b}}}": fmt.Sprintf(defaults, "pool=a") +
			", node-4 zone-a pool=b, node-5 zone-b pool=b, node-6 zone-c pool=b",
		"{nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [east, west]}]}]}": fmt.Sprintf(defaults, "") +
			", node-4 east , node-5 west , node-6 east ",
		"{nodeSelector: {kubernetes.io/hostname: big}}":     fmt.Sprintf(defaults, "") + ", big zone-a ",
		"{spread: [{topologyKey: rack}]}":                   "node-a zone-a rack=node-a, node-b zone-b rack=node-b, node-c zone-c rack=node-c",
		"{spread: [{topologyKey: kubernetes.io/hostname}]}": "",
	} {
		var got []string
		for _, node := range Nodes([]*unstructured.Unstructured{app(t, spec)}) {
			got = append(got, node.Name+" "+node.Zone+" "+labels.Set(node.Labels).String())
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
}

func TestNodesHaveTheTaintsThatAreToleratedOnThem(t *testing.T) {
	const tolerations = "tolerations: [{key: dedicated, value: db}, {key: node.kubernetes.io/unschedulable}, {key: spot, effect: NoExecute}]"
	for spec, want := range map[string]string{
		"{" + tolerations + "}":                                       "",
		"{a: {nodeSelector: {pool: db}}, " + tolerations + "}":        "[][][]",
		"{nodeSelector: {pool: db}, " + tolerations + "}":             "[][][]" + strings.Repeat("[{dedicated db}]", 3),
		"{affinity: {nodeSelector: {pool: db}, " + tolerations + "}}": "[][][]" + strings.Repeat("[{dedicated db}]", 3),
	} {
		got := ""
		for _, node := range Nodes([]*unstructured.Unstructured{app(t, spec)}) {
			got += fmt.Sprint(node.Taints)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", spec, got, want)
		}
	}
}

func TestMoreNodesAreLikeTheFirst(t *testing.T) {
	var got []string
	for _, node := range MoreNodes(Nodes([]*unstructured.Unstructured{app(t, "{nodeSelector: {disk: ssd}, spread: [{topologyKey: rack}]}")}), 4)[2:5] {
		got = append(got, node.Name+" "+node.Zone+" "+labels.Set(node.Labels).String())
	}
	want := "node-c zone-c disk=ssd,rack=node-c, node-a-2 zone-a disk=ssd,rack=node-a-2, node-b-2 zone-b disk=ssd,rack=node-b-2"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func app(t *testing.T, spec string) *unstructured.Unstructured {
	t.Helper()
	objects, err := manifest.Parse("sample", []byte("{apiVersion: example.com/v1, kind: App, metadata: {name: demo}, spec: "+spec+"}"))
	if err != nil {
		t.Fatal(err)
	}
	return objects[0]
}
