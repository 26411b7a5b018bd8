// Package scenario is what a run is told to do: a cluster to start with, and steps.
// parse.go reads the file format that docs/scenarios.md describes.
//
// Beside it:
//
//   - step has each kind of step: how it is written, and what it does to a running cluster.
//   - inject has the defaults and sidecars that a step can make a cluster add.
//   - answer has the rules by which pods answer the operator.
//   - upgrade writes the scenario that goes through releases, and the probes that follow any.
//   - prerequisite makes the namespaces, classes and nodes that samples take for granted.
//   - state reads and writes the objects that an upgrade can start from.
//   - config is rollcheck.yaml.
//   - accepted is rollcheck.accepted.yaml, the findings that a project means to ship.
package scenario
