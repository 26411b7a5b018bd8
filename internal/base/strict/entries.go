package strict

import "go.yaml.in/yaml/v3"

// Entry is one key of a mapping, with its value.
type Entry struct{ Key, Value *yaml.Node }

// Resolve follows an alias.
func Resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// Entries returns a mapping's own entries, then those that "<<" merges in. A
// key given twice is an error, since one of its values would be lost.
func (d *Decoder) Entries(n *yaml.Node) (entries []Entry, err error) {
	n = Resolve(n)
	if n.Kind != yaml.MappingNode {
		return nil, Errorf(n, "expected fields and their values here")
	}
	if err := d.enter(n); err != nil {
		return nil, err
	}
	defer d.leave()
	lines := map[string]int{}
	var merged []*yaml.Node
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value := Resolve(n.Content[i]), Resolve(n.Content[i+1])
		switch {
		case key.Kind != yaml.ScalarNode:
			return nil, Errorf(key, "a key must be plain text")
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		case lines[key.Value] != 0:
			return nil, Errorf(key, "%q is given already, on line %d", key.Value, lines[key.Value])
		default:
			d.bytes += len(key.Value)
			lines[key.Value] = key.Line
			entries = append(entries, Entry{key, value})
		}
	}
	for _, source := range merged {
		more, err := d.Entries(source)
		if err != nil {
			return nil, err
		}
		d.values += len(more)
		for _, e := range more {
			if lines[e.Key.Value] == 0 {
				lines[e.Key.Value] = e.Key.Line
				entries = append(entries, e)
			}
		}
	}
	return entries, nil
}
