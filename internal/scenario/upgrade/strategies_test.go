package upgrade

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func TestEachStrategyIsTried(t *testing.T) {
	for name, c := range map[string]struct{ spec, schema, refused, want string }{
		"an enum that the sample leaves out": {
			spec: "{}", schema: "{upgradeStrategy: {properties: {type: {enum: [Recreate, None]}}}}",
			want: "demo-recreate map[upgradeStrategy:map[type:Recreate]]; demo-none map[upgradeStrategy:map[type:None]]",
		},
		"two enums share variants, and a default is not tried": {
			spec: "{}", schema: "{primaryUpdateMethod: {enum: [restart, switchover], default: restart}, updatePolicy: {enum: [auto, manual], default: auto}}",
			want: "demo-switchover map[primaryUpdateMethod:switchover updatePolicy:manual]",
		},
		"a StatefulSet's strategy in a list": {
			spec:   "{sets: [{updateStrategy: {rollingUpdate: {partition: 0}}}]}",
			schema: "{sets: {items: {properties: {updateStrategy: {properties: {type: {}, rollingUpdate: {properties: {partition: {}}}}}}}}}",
			want:   "demo-ondelete map[sets:[map[updateStrategy:map[type:OnDelete]]]]",
		},
		"a value that is refused": {
			spec: "{strategy: A}", schema: "{strategy: {enum: [A, B, C]}}", refused: "strategy:B", want: "demo-c map[strategy:C]",
		},
		"other enums, and components that are absent": {
			spec: "{}", schema: "{logLevel: {enum: [debug, info]}, proxy: {properties: {strategy: {enum: [A, B]}}}}",
		},
	} {
		var spec properties
		if err := yaml.Unmarshal([]byte(c.schema), &spec.Properties); err != nil {
			t.Fatal(err)
		}
		accepted := func(o *unstructured.Unstructured) bool {
			return c.refused == "" || !strings.Contains(fmt.Sprint(o.Object), c.refused)
		}
		var got []string
		for _, variant := range otherStrategies(app(t, c.spec), "demo", spec, accepted) {
			got = append(got, fmt.Sprint(variant.GetName(), " ", variant.Object["spec"]))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
