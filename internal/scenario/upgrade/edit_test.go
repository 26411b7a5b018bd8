package upgrade

import (
	"fmt"
	"testing"

	"github.com/rollcheck/rollcheck/internal/base/kube"
)

func TestOneSettingOfEachWorkloadIsChanged(t *testing.T) {
	object := app(t, `{
		db: {env: [{name: OWN, value: a}, {name: ROLLCHECK_A, valueFrom: {}}, {name: ROLLCHECK_B, value: b}]},
		web: {labels: {team: x, tier: z}}}`).Object
	for edit, want := range map[fieldEdit]string{
		removeField: "map[db:map[env:[map[name:OWN value:a] map[name:ROLLCHECK_B value:b]]] web:map[labels:map[tier:z]]]",
		editField: "map[db:map[env:[map[name:OWN value:a] map[name:ROLLCHECK_A valueFrom:map[]] map[name:ROLLCHECK_B value:b-edited]]] " +
			"web:map[labels:map[team:x-edited tier:z]]]",
	} {
		settings := settingsIn(object)
		for _, s := range settings {
			s.workloads.Insert(kube.Key{Name: s.path[1]})
		}
		if got := fmt.Sprint(edit.applyTo(object, settings)["spec"]); got != want {
			t.Errorf("%s: got %s, want %s", edit, got, want)
		}
	}
}
