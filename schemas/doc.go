// Package schemas has JSON Schemas for scenario files and rollcheck.yaml, for
// editors. Its test derives them from the types that rollcheck reads those into.
package schemas

//go:generate go test . -update
