package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/internal/base/strict"
)

// A file may hold many documents, each within the limits of package strict.
const (
	maxFileBytes  = 256 << 20
	maxFileValues = 20_000_000
)

// Parse returns the objects in YAML or JSON documents, with lists opened.
func Parse(name string, data []byte) ([]*unstructured.Unstructured, error) {
	return parse(name, strict.UTF8(data), nil)
}

func parse(name string, text []byte, index Index) (objects []*unstructured.Unstructured, err error) {
	if strict.CountValues(text) > maxFileValues {
		return nil, fmt.Errorf("%s: the file is over the limit of %d values", name, maxFileValues)
	}
	var p parser
	for document := range documents(text) {
		value, err := p.value(document)
		if err != nil {
			return nil, strict.InFile(name, err)
		}
		more, err := open(value)
		if err != nil {
			return nil, strict.InFile(name, document.locate(err))
		}
		index.addText(more, name, document)
		objects = append(objects, more...)
	}
	return objects, nil
}

// parser reads the documents of one file.
type parser struct {
	// aliases keeps the budget for all that they expand to.
	aliases strict.Decoder
}

func (p *parser) value(document piece) (any, error) {
	tooLarge := strict.Fits(document.text)
	if document.opensLikeJSON() {
		// It may be YAML all the same.
		if value, err := fromJSONStream(document); err == nil {
			return value, nil
		} else if tooLarge != nil {
			return nil, fmt.Errorf("%w, so it is not JSON; and for YAML, %w", err, tooLarge)
		}
	}
	if tooLarge == nil {
		return p.fromYAML(document)
	}
	// A YAML parser needs dozens of times the text's size, so a dump goes item by item.
	envelope, items := document.splitList()
	value, err := p.fromYAML(envelope)
	list, ok := value.(map[string]any)
	if err != nil || !ok {
		return value, err
	}
	values := make([]any, len(items))
	for i, item := range items {
		if values[i], err = p.fromYAML(item); err != nil {
			return nil, err
		}
	}
	list["items"] = values
	return list, nil
}

// fromYAML reads as kubectl does: "yes" is true, and the last of a repeated key counts.
func (p *parser) fromYAML(document piece) (value any, err error) {
	if err := p.guard(document); err != nil {
		return nil, document.locate(err)
	}
	text, err := yaml.YAMLToJSON(document.text)
	if err == nil {
		err = kjson.Unmarshal(text, &value)
	}
	if err == nil {
		return value, nil
	}
	if err = document.locate(strict.Syntax(err)); bytes.Contains(document.text, []byte("{{")) {
		return nil, fmt.Errorf("%w; if this is part of a chart, give what helm template prints", err)
	}
	return nil, err
}

var (
	alias = regexp.MustCompile(`\*[\w-]`)
	block = regexp.MustCompile(`^(\w|- )`)
)

// guard refuses what kubectl's parser would expand without end, or read only the
// start of. Neither can happen to a block without aliases that starts in the first column.
func (p *parser) guard(document piece) error {
	if err := strict.Fits(document.text); err != nil {
		return err
	}
	if block.Match(document.text) && (!bytes.Contains(document.text, []byte("&")) || !alias.Match(document.text)) {
		return nil
	}
	root, err := strict.Parse(document.text)
	if errors.Is(err, strict.ErrEmpty) {
		return nil
	} else if err != nil {
		return err
	}
	return p.aliases.Measure(root)
}

// fromJSONStream reads values that follow each other, as jq prints them.
func fromJSONStream(document piece) (any, error) {
	var whole any
	if kjson.Unmarshal(document.text, &whole) == nil {
		return whole, nil
	}
	var values []any
	for decoder := json.NewDecoder(bytes.NewReader(document.text)); ; {
		var text json.RawMessage
		var value any
		err := decoder.Decode(&text)
		if errors.Is(err, io.EOF) {
			return values, nil
		} else if err == nil {
			err = kjson.Unmarshal(text, &value)
		}
		if err != nil {
			read := document.text
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				read = read[:min(int(syntax.Offset), len(read))]
			}
			return nil, &strict.Error{Line: document.line + bytes.Count(read, newline), Err: err}
		}
		values = append(values, value)
	}
}
