package declare_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/judge/declare"
)

func TestValues(t *testing.T) {
	o := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{
		"zero": int64(0), "share": "25%", "paused": true, "strategy": "OnDelete",
		"roles": []any{map[string]any{"name": "worker", "size": int64(4)}},
	}}}
	const unset = -1
	for value, want := range map[declare.Value]float64{
		"":                        unset,
		"3":                       3,
		".spec.share":             2.5,
		".spec.zero":              0,
		".spec.absent":            unset,
		".spec.roles[7].size":     unset,
		".spec.paused":            1,
		".spec.strategy=OnDelete": 1,
		".spec.strategy=Rolling":  0,
		".spec.absent or 2":       2,
		".spec.zero or 100%":      10,
		".spec.zero or .spec.no":  0,

		`.spec.roles[?(@.name=="worker")].size`: 4,
	} {
		if err := (declare.Declaration{Kind: "App", Replicas: value}).Validate(); err != nil {
			t.Errorf("%q: %v", value, err)
		}
		got, set := value.Number(o, 10)
		if !set {
			got = unset
		}
		if got != want || value.True(o) != (want > 0) {
			t.Errorf("%q: got %v, %t; want %v", value, got, value.True(o), want)
		}
	}
}
