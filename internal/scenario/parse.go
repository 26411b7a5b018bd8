package scenario

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/base/strict"
	"github.com/rollcheck/rollcheck/internal/judge/check"
	"github.com/rollcheck/rollcheck/internal/judge/declare"
	"github.com/rollcheck/rollcheck/internal/scenario/answer"
	"github.com/rollcheck/rollcheck/internal/scenario/step"
)

// Parse reads a scenario. The manifests that it names by path are read from
// files, relative to file.
func Parse(files manifest.Files, file string, data []byte) (*Scenario, error) {
	files.Index = manifest.Index{}
	p := &parser{files: files, loaded: map[string][]*unstructured.Unstructured{}}
	p.File, p.Name = file, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	if err := p.parse(data); err != nil {
		return nil, strict.InFile(file, err)
	}
	return &p.Scenario, nil
}

type parser struct {
	Scenario
	files   manifest.Files
	decoder strict.Decoder
	loaded  map[string][]*unstructured.Unstructured
}

func (p *parser) parse(data []byte) error {
	root, err := strict.Parse(data)
	if err != nil {
		return err
	}
	entries, err := p.decoder.Entries(root)
	if err != nil {
		return err
	}
	// The version comes first, since it decides what the rest means.
	i := slices.IndexFunc(entries, func(e strict.Entry) bool { return e.Key.Value == "version" })
	if i < 0 {
		return strict.Errorf(root, `this is not a scenario, which has "version: %d" and "steps"`, FormatVersion)
	}
	var version int
	if err := p.decoder.Decode(entries[i].Value, &version); err != nil {
		return err
	}
	if version < 1 || version > FormatVersion {
		return strict.Errorf(entries[i].Value, "this rollcheck reads scenarios of version %d, not %d; a newer one may", FormatVersion, version)
	}
	for _, e := range entries {
		if err := p.field(e); err != nil {
			return err
		}
	}
	if len(p.Steps) == 0 {
		return strict.Errorf(root, "the scenario has no steps")
	}
	return nil
}

func (p *parser) field(e strict.Entry) (err error) {
	switch e.Key.Value {
	case "version":
	case "name":
		err = p.decode(e.Value, &p.Name)
	case "cluster":
		err = p.decode(e.Value, &p.Cluster)
	case "declare":
		p.Declarations, err = list(e.Value, decodeItem[declare.Declaration](p))
	case "waive":
		p.Waivers, err = list(e.Value, decodeItem[check.Waiver](p))
	case "pods":
		p.Pods, err = list(e.Value, decodeItem[answer.Rule](p))
		for i := range p.Pods {
			p.Pods[i].Dir = filepath.Dir(p.File)
		}
	case "steps":
		if len(e.Value.Content) > maxSteps {
			return strict.Errorf(e.Key, "%d steps are over the limit of %d", len(e.Value.Content), maxSteps)
		}
		p.Steps, err = list(e.Value, p.step)
	default:
		known := []string{"version", "name", "cluster", "declare", "waive", "pods", "steps"}
		err = &strict.Error{Line: e.Key.Line, Err: strict.Unknown("field", e.Key.Value, known)}
	}
	return err
}

func list[T any](n *yaml.Node, item func(*yaml.Node) (T, error)) (items []T, err error) {
	if n.Kind != yaml.SequenceNode {
		return nil, strict.Errorf(n, "expected a list here")
	}
	items = make([]T, len(n.Content))
	for i, child := range n.Content {
		if items[i], err = item(child); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func decodeItem[T any](p *parser) func(*yaml.Node) (T, error) {
	return func(n *yaml.Node) (item T, err error) {
		err = p.decode(n, &item)
		return item, err
	}
}

// decode fills a value, reads any manifests that it names, and validates it.
func (p *parser) decode(n *yaml.Node, into any) (err error) {
	if err := p.decoder.Decode(n, into); err != nil {
		return err
	}
	if apply, ok := into.(*step.Apply); ok {
		err = p.load(apply, n)
	}
	if v, ok := into.(interface{ Validate() error }); ok && err == nil {
		err = v.Validate()
	}
	if err != nil {
		return &strict.Error{Line: n.Line, Err: err}
	}
	return nil
}

// load reads each path once, so that steps cannot multiply a large file.
func (p *parser) load(apply *step.Apply, n *yaml.Node) (err error) {
	apply.Index = p.files.Index
	if apply.Path == "" {
		apply.Objects = manifest.AsWritten(apply.Objects)
		apply.Index.Add(apply.Objects, p.File, n)
		return nil
	}
	path := p.files.Beside(p.File, apply.Path)
	if p.loaded[path] == nil {
		p.loaded[path], err = p.files.Read(path)
		p.loaded[path] = manifest.AsWritten(p.loaded[path])
	}
	apply.Objects = p.loaded[path]
	return err
}

func (p *parser) step(n *yaml.Node) (Step, error) {
	s := Step{Line: n.Line}
	if strict.Resolve(n).Kind != yaml.MappingNode {
		return s, strict.Errorf(n, `write a step as "kind: value", such as "release: v1" or "settle: true"`)
	}
	entries, err := p.decoder.Entries(n)
	if err != nil {
		return s, err
	}
	var settle *bool
	for _, e := range entries {
		switch {
		case e.Key.Value == "settle":
			err = p.decode(e.Value, &settle)
		case s.Action != nil:
			err = strict.Errorf(e.Key, `a step does one thing; indent %q further, or start a new step with "-"`, e.Key.Value)
		default:
			s.Action, err = p.action(e)
		}
		if err != nil {
			return s, err
		}
	}
	if s.Action == nil && (settle == nil || !*settle) {
		return s, strict.Errorf(n, "this step does nothing")
	}
	if s.Action == nil {
		s.Action = step.Settle{}
	}
	s.Settle = !step.Observes(s.Action)
	if settle != nil {
		s.Settle = *settle
	}
	return s, nil
}

func (p *parser) action(e strict.Entry) (step.Action, error) {
	action, err := step.New(e.Key.Value)
	if err != nil {
		return nil, &strict.Error{Line: e.Key.Line, Err: err}
	}
	if e.Value.ShortTag() == "!!null" {
		return nil, strict.Errorf(e.Key, "%s needs a value", e.Key.Value)
	}
	err = p.decode(e.Value, action)
	if mistake, ok := errors.AsType[*strict.Error](err); ok {
		mistake.Err = fmt.Errorf("%s: %w", e.Key.Value, mistake.Err)
	}
	return action, err
}

// Load reads a scenario file, and the manifests that it names.
func Load(files manifest.Files, path string) (*Scenario, error) {
	data, err := files.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(files, path, data)
}
