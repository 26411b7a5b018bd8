package strict

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrEmpty is the error for text that holds no value.
var ErrEmpty = errors.New("the file is empty")

// Parse returns the one document in data. Empty documents do not count.
func Parse(data []byte) (root *yaml.Node, err error) {
	data = UTF8(data)
	if err := Fits(data); err != nil {
		return nil, err
	}
	for documents := yaml.NewDecoder(bytes.NewReader(joinSurrogates(data))); ; {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, ErrEmpty
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, Syntax(err)
		case isNull(document.Content[0]):
		case root != nil:
			return nil, Errorf(document.Content[0], "a second document starts here, but the file may hold only one")
		default:
			root = document.Content[0]
		}
	}
}

// UTF8 strips a byte-order mark, and converts the UTF-16 that one announces.
func UTF8(data []byte) []byte {
	// What is not valid in the announced encoding is replaced, and is no error.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text
}

var escapes = regexp.MustCompile(`\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..`)

// joinSurrogates rewrites the one thing in JSON that is not YAML.
func joinSurrogates(data []byte) []byte {
	if !json.Valid(data) {
		return data
	}
	return escapes.ReplaceAllFunc(data, func(escape []byte) []byte {
		var character string
		if json.Unmarshal(slices.Concat([]byte(`"`), escape, []byte(`"`)), &character) != nil || character == `\` {
			return escape
		}
		return []byte(character)
	})
}

var syntaxError = regexp.MustCompile(`(?s)^yaml: line (\d+): (.*)`)

// quotation matches what a parser's error repeats of the text, from its first quote on.
var quotation = regexp.MustCompile("(?s)(anchor) '.*'|(!!\\w+) `.*`|(map key|key of type)[: ].*")

// Syntax turns a YAML parser's error into an Error, if it names a line. It takes out
// what the error quotes: a password that starts with * or { reads as broken YAML.
func Syntax(err error) error {
	if strings.Contains(err.Error(), "exceeded max depth") {
		return ErrDeep
	}
	text := quotation.ReplaceAllString(err.Error(), "$1$2$3")
	if text != err.Error() {
		text += "; if a value starts with one of *&!{[, put it in quotes"
	}
	m := syntaxError.FindStringSubmatch(text)
	if m == nil {
		return errors.New(text)
	}
	line, _ := strconv.Atoi(m[1]) // They are digits.
	return &Error{line, errors.New(m[2])}
}
