package sim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/rollcheck/rollcheck/sim"
)

// Two releases of an operator differ in how they hash a pod, so the upgrade
// restarts every pod.
func Example() {
	scenario, err := sim.Parse("upgrade.yaml", []byte(`version: 1
steps:
- release: old
- apply: {apiVersion: example.com/v1, kind: App, metadata: {name: demo}, spec: {replicas: 2, image: "app:1"}}
- release: new
`))
	if err != nil {
		log.Fatal(err)
	}
	result, err := sim.Run(context.Background(), scenario, sim.Options{Releases: []*sim.Release{
		{Name: "old", Install: []string{"testdata/crd.yaml"}, Setup: toy{}.setup},
		{Name: "new", Install: []string{"testdata/crd.yaml"}, Setup: toy{salt: "changed"}.setup},
	}})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range result.Findings {
		fmt.Printf("%s: %s\n%v, after %s\n", f.Check, f.Summary, f.Pods, f.Step)
	}
	// Output:
	// spurious-rollout: pods were restarted though nothing asked for it; only a hash changed
	// [default/demo-0 default/demo-1], after step 3, release new (upgrade.yaml:5)
}

// A declared budget is what the unavailable check holds the operator to.
func ExampleDeclaration() {
	scenario, err := sim.Load("testdata/app.yaml")
	if err != nil {
		log.Fatal(err)
	}
	result, err := sim.Run(context.Background(), scenario, sim.Options{
		Releases:     []*sim.Release{{Name: "v1", Install: []string{"testdata/crd.yaml"}, Setup: toy{allAtOnce: true}.setup}},
		Declarations: []sim.Declaration{{Kind: "App", Replicas: ".spec.replicas", MaxUnavailable: "1"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict, "-", result.Findings[0].Summary)
	// Output: findings - a disruption left 1 of 3 pods available, and the budget requires 2
}
