package draft

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/scenario"
)

const (
	// A value that is at most this wide goes on one line.
	lineWidth = 100
	// A text that is at least this long is written once, and then by an alias.
	aliasLength = 200
)

// leading are the keys that a reader looks for first, in that order.
var leading = []string{"object", "apiVersion", "kind", "metadata", "name", "op", "from", "path", "verb", "resource", "watch", "seed", "image"}

// YAML returns the scenario file, under a comment if one is given.
func (d Draft) YAML(comment string) []byte {
	w := &writer{long: map[string]*yaml.Node{}}
	root := &yaml.Node{Kind: yaml.MappingNode}
	w.add(root, "version", int64(scenario.FormatVersion))
	if d.Kubernetes != "" || d.Nodes != nil {
		w.add(root, "cluster", tree.From(scenario.Cluster{Version: d.Kubernetes, Nodes: d.Nodes}))
	}
	steps := &yaml.Node{Kind: yaml.SequenceNode}
	for _, s := range d.Steps {
		n := &yaml.Node{Kind: yaml.MappingNode}
		w.add(n, s.Kind, s.Value)
		if s.Hurried {
			w.add(n, "settle", false)
		}
		steps.Content = append(steps.Content, n)
	}
	root.Content = append(root.Content, w.text("steps"), steps)

	var out bytes.Buffer
	for line := range strings.Lines(comment) {
		fmt.Fprintln(&out, strings.TrimSpace("# "+strings.Map(printable, line)))
	}
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := encoder.Encode(root); err != nil {
		panic(fmt.Sprint("a draft has no YAML form: ", err))
	}
	return out.Bytes()
}

// printable keeps what an operator wrote from ending a comment.
func printable(r rune) rune {
	if strconv.IsPrint(r) {
		return r
	}
	return ' '
}

type writer struct {
	long    map[string]*yaml.Node
	anchors int
}

func (w *writer) add(to *yaml.Node, key string, value any) (width int) {
	n, width := w.node(value)
	to.Content = append(to.Content, w.text(key), n)
	return len(key) + len(": ") + width
}

// node also returns about how wide the value is on one line.
func (w *writer) node(value any) (n *yaml.Node, width int) {
	switch v := value.(type) {
	case string:
		n = w.text(v)
		return n, len(n.Value)
	case tree.Map:
		n = &yaml.Node{Kind: yaml.MappingNode}
		keys := tree.Keys(v)
		// As a uint, the -1 of any other key comes last.
		rank := func(key string) uint { return uint(slices.Index(leading, key)) }
		slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
		for _, key := range keys {
			width += w.add(n, key, v[key]) + len(", ")
		}
	case tree.List:
		n = &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range v {
			child, more := w.node(item)
			n.Content, width = append(n.Content, child), width+more+len(", ")
			if child.Kind == yaml.AliasNode {
				n.Style = yaml.FlowStyle
			}
		}
	default:
		n = &yaml.Node{}
		_ = n.Encode(v) // Numbers, booleans and nil encode.
		return n, len(n.Value)
	}
	if width <= lineWidth {
		n.Style = yaml.FlowStyle
	}
	return n, width
}

func (w *writer) text(text string) *yaml.Node {
	if first := w.long[text]; first != nil {
		if first.Anchor == "" {
			w.anchors++
			first.Anchor = fmt.Sprint("t", w.anchors)
		}
		return &yaml.Node{Kind: yaml.AliasNode, Alias: first, Value: first.Anchor}
	}
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if len(text) >= aliasLength {
		w.long[text] = n
	}
	return n
}
