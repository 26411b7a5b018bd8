package main

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var storeKind = schema.GroupVersionKind{Group: "db.example.com", Version: "v1", Kind: "Store"}

// The labels of what a Store has.
const (
	storeLabel = "db.example.com/store"
	// partLabel is "data" or "gateway".
	partLabel = "db.example.com/part"
	setLabel  = "db.example.com/set"
	// roleLabel is "primary" or "replica".
	roleLabel    = "db.example.com/role"
	managerLabel = "app.kubernetes.io/managed-by"
)

const (
	// inputsAnnotation, on a pod template, is a digest of what the database reads as it starts.
	inputsAnnotation = "db.example.com/inputs"
	// templateAnnotation, on a workload, is a digest of the template as the operator last
	// wrote it. Comparing digests spares it from knowing the API server's defaults.
	templateAnnotation = "db.example.com/template"
	restartAnnotation  = "kubectl.kubernetes.io/restartedAt"
	// The flaws keep their state in these.
	phaseAnnotation    = "db.example.com/phase"
	roundAnnotation    = "db.example.com/round"
	settingsAnnotation = "db.example.com/settings"
)

func newStore() *unstructured.Unstructured {
	store := &unstructured.Unstructured{}
	store.SetGroupVersionKind(storeKind)
	return store
}

// storeSpec is as install/crd.yaml has it.
type storeSpec struct {
	Image string `json:"image"`
	// Replicas is the number of pods in each rack.
	Replicas int32 `json:"replicas"`
	Racks    []struct {
		Name string `json:"name"`
	} `json:"racks"`
	Config map[string]string `json:"config"`
	// Secret names one of the user's, whose entries become variables.
	Secret string `json:"secret"`
	Probe  struct {
		InitialDelaySeconds *int32 `json:"initialDelaySeconds"`
	} `json:"probe"`
	Storage struct {
		SizeGi int64 `json:"sizeGi"`
	} `json:"storage"`
	Gateway gatewaySpec `json:"gateway"`
}

type gatewaySpec struct {
	Replicas int32 `json:"replicas"`
	// MaxReplicas, if set, hands the count to an autoscaler.
	MaxReplicas int32             `json:"maxReplicas"`
	Port        int32             `json:"port"`
	Env         map[string]string `json:"env"`
	PodLabels   map[string]string `json:"podLabels"`
}
