// Package scenarios is the catalogue: one scenario for each reported bug.
//
// NAME.yaml passes on the reference operator, and fails once the flaw of that
// name is switched in. The files in kubernetes/ show bugs of Kubernetes itself,
// and run no operator.
package scenarios

import "embed"

// FS holds the catalogue.
//
//go:embed *.yaml kubernetes/*.yaml
var FS embed.FS
