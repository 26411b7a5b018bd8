package accepted

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/base/strict"
	"github.com/rollcheck/rollcheck/internal/judge/check"
)

// FormatVersion is the newest version of the file format. Every earlier one must still load.
const FormatVersion = 1

// blank is the file before anything is accepted.
const blank = `# The findings that this project has accepted. "rollcheck upgrade" fails only on others, and
# "rollcheck upgrade --accept" brings the file up to date, keeping your edits and comments.
#
# To accept a change in every release, take out its from, to and after. In a value, * stands
# for any characters but white space. A reason may be added to each entry.

version: 1
accepted: []
`

// File is the accepted findings. It notes which of its entries have matched.
type File struct {
	Version  int     `json:"version"`
	Accepted []Entry `json:"accepted"`

	Path string `json:"-"`

	// document is the file as it was read, with its comments, and entries is its list.
	// Entries that were recorded since then are not in it.
	document, entries *yaml.Node
	used              sets.Set[place]
}

// Beside returns the path of the file that goes with a configuration file.
func Beside(config string) string {
	return strings.TrimSuffix(config, filepath.Ext(config)) + ".accepted.yaml"
}

// Load reads a file. One that does not exist accepts nothing.
func Load(path string) (*File, error) {
	text, err := manifest.Files{}.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return parse(path, []byte(blank))
	}
	if err != nil {
		return nil, err
	}
	return parse(path, text)
}

func parse(path string, text []byte) (*File, error) {
	f := &File{Path: path, used: sets.New[place]()}
	if err := f.decode(text); err != nil {
		return nil, strict.InFile(path, err)
	}
	return f, nil
}

func (f *File) decode(text []byte) error {
	root, err := strict.Parse(text)
	if err != nil {
		return err
	}
	// The version comes first, since it decides what the rest means.
	var head struct{ Version int }
	_ = root.Decode(&head)
	if head.Version == 0 {
		return strict.Errorf(root, `start the file with "version: %d"`, FormatVersion)
	}
	if head.Version < 1 || head.Version > FormatVersion {
		return strict.Errorf(root, "this rollcheck reads accepted changes of version %d, not %d; a newer one may", FormatVersion, head.Version)
	}
	if err := new(strict.Decoder).Decode(root, f); err != nil {
		return err
	}
	// The comments around the whole belong to the document, which strict.Parse leaves out.
	f.document = &yaml.Node{}
	_ = yaml.Unmarshal(text, f.document)
	f.document.Kind, f.document.Content = yaml.DocumentNode, []*yaml.Node{root}
	f.entries = listIn(root, "accepted")
	if len(f.entries.Content) != len(f.Accepted) {
		return strict.Errorf(root, "write the entries under accepted itself, and do not merge them in")
	}
	for i, e := range f.Accepted {
		if err := e.validate(); err != nil {
			return &strict.Error{Line: f.entries.Content[i].Line, Err: err}
		}
	}
	return nil
}

func (e Entry) validate() error {
	if err := check.ValidateName(string(e.Check)); err != nil {
		return err
	}
	if e.Summary == "" && len(e.Changes) == 0 {
		return errors.New("this entry needs changes or a summary; to accept whatever a check finds, write a waiver")
	}
	for _, c := range e.Changes {
		if !strings.HasPrefix(c.Path, ".") {
			return fmt.Errorf("the path %q must start with a dot, as .spec.containers[app].image does", c.Path)
		}
	}
	return nil
}

// listIn returns the list under a key of a mapping, to which it adds one if there is none.
func listIn(mapping *yaml.Node, key string) *yaml.Node {
	mapping = strict.Resolve(mapping)
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value != key {
			continue
		}
		list := strict.Resolve(mapping.Content[i+1])
		if list.Kind != yaml.SequenceNode {
			*list = yaml.Node{Kind: yaml.SequenceNode}
		}
		return list
	}
	list := &yaml.Node{Kind: yaml.SequenceNode}
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, list)
	return list
}

// changeNodes returns the list of an entry's changes, or nil if it has none written in it.
func (f *File) changeNodes(entry int) *yaml.Node {
	mapping := f.entries.Content[entry]
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		list := mapping.Content[i+1]
		if mapping.Content[i].Value == "changes" && len(list.Content) > 0 {
			return list
		}
	}
	return nil
}

// nodeAt returns where a change is written, or else its entry.
func (f *File) nodeAt(p place) *yaml.Node {
	if p.entry >= len(f.entries.Content) {
		return f.entries
	}
	if list := f.changeNodes(p.entry); list != nil {
		return list.Content[p.change]
	}
	return f.entries.Content[p.entry]
}

// Update is a new text for the file.
type Update struct {
	Text []byte
	// Added counts entries, and Removed what Stale describes.
	Added, Removed int
}

// Update returns the file with what was recorded, and without what is stale. It is the
// last thing to ask of a File.
func (f *File) Update(scope Scope) (Update, error) {
	read := len(f.entries.Content)
	stale := slices.DeleteFunc(f.stale(scope), func(p place) bool { return p.entry >= read })
	f.remove(stale)
	for _, e := range f.Accepted[read:] {
		var node yaml.Node
		if err := node.Encode(e); err != nil {
			return Update{}, err
		}
		f.entries.Content = append(f.entries.Content, &node)
	}
	// An empty list was written as [], and entries are not to follow it on that line.
	f.entries.Style = 0

	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := errors.Join(encoder.Encode(f.document), encoder.Close()); err != nil {
		return Update{}, err
	}
	// An entry that went may have had an anchor that another refers to.
	if _, err := parse(f.Path, text.Bytes()); err != nil {
		return Update{}, fmt.Errorf("take the stale entries out by hand, since without them the file would not load: %w", err)
	}
	return Update{Text: text.Bytes(), Added: len(f.Accepted) - read, Removed: len(stale)}, nil
}

// remove takes changes out of the document, and the entries that have none left. It takes
// places in their order.
func (f *File) remove(places []place) {
	left := map[int]int{}
	for i, e := range f.Accepted {
		left[i] = max(len(e.Changes), 1)
	}
	for _, p := range slices.Backward(places) {
		left[p.entry]--
		list := f.changeNodes(p.entry)
		if left[p.entry] == 0 {
			f.entries.Content = slices.Delete(f.entries.Content, p.entry, p.entry+1)
		} else if list != nil {
			list.Content = slices.Delete(list.Content, p.change, p.change+1)
		}
	}
}
