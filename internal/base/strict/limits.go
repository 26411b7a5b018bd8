package strict

import (
	"bytes"
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// These bound a document. docs/configuration.md states them.
const (
	// MaxDepth is how deep values may nest.
	MaxDepth = 200

	maxBytes  = 16 << 20
	maxValues = 1_000_000
	// Aliases can make a small file expand without end.
	maxExpandedBytes  = 64 << 20
	maxExpandedValues = 2_000_000
)

var (
	// ErrLimit is in every error for text that is past a limit.
	ErrLimit = errors.New("over the limit")
	// ErrDeep is the error for values that nest past MaxDepth.
	ErrDeep = fmt.Errorf("values nest %w of %d deep", ErrLimit, MaxDepth)
)

// CountValues estimates from above, without parsing.
func CountValues(text []byte) (n int) {
	for _, mark := range []string{"\n", "\r", ",", "[", "{", "- "} {
		n += bytes.Count(text, []byte(mark))
	}
	return n - bytes.Count(text, []byte("\r\n")) - bytes.Count(text, []byte(",\n")) - bytes.Count(text, []byte(",\r"))
}

// Fits returns an error for text that would take too much memory to parse as YAML.
func Fits(text []byte) error {
	if len(text) > maxBytes || len(text) > maxValues && CountValues(text) > maxValues {
		return fmt.Errorf("the document is %w of %d MiB or %d values", ErrLimit, maxBytes>>20, maxValues)
	}
	return nil
}

// Measure spends the budget on what the aliases under a node expand to.
func (d *Decoder) Measure(n *yaml.Node) error { return d.measure(n, false) }

func (d *Decoder) measure(n *yaml.Node, aliased bool) error {
	aliased = aliased || n.Kind == yaml.AliasNode
	if aliased {
		n = Resolve(n)
		if err := d.enter(n); err != nil {
			return err
		}
		defer d.leave()
	}
	for _, child := range n.Content {
		if err := d.measure(child, aliased); err != nil {
			return err
		}
	}
	return nil
}

func (d *Decoder) enter(n *yaml.Node) error {
	d.values++
	d.depth++
	d.bytes += len(n.Value)
	switch {
	case d.depth > MaxDepth:
		return &Error{n.Line, ErrDeep}
	case d.values > maxExpandedValues || d.bytes > maxExpandedBytes:
		return Errorf(n, "with its aliases expanded, the file is %w of %d MiB or %d values", ErrLimit, maxExpandedBytes>>20, maxExpandedValues)
	}
	return nil
}

func (d *Decoder) leave() { d.depth-- }
