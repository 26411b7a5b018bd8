// Package e2e holds the suites that need real Kubernetes programs. They build
// with the tag e2e, and `make conformance` runs them; see docs/conformance.md.
package e2e
