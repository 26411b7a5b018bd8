package manifest

import (
	"bytes"
	"errors"
	"iter"
	"strings"

	"github.com/rollcheck/rollcheck/internal/base/strict"
)

var newline = []byte("\n")

// piece is some whole lines of a file.
type piece struct {
	text []byte
	// line is the number of the first.
	line int
}

// locate turns an error's line in the piece into its line in the file.
func (p piece) locate(err error) error {
	if e, ok := errors.AsType[*strict.Error](err); ok {
		return &strict.Error{Line: p.line + e.Line - 1, Err: e.Err}
	}
	return &strict.Error{Line: p.line, Err: err}
}

func (p piece) opensLikeJSON() bool {
	text := bytes.TrimSpace(p.text)
	return len(text) > 0 && (text[0] == '{' || text[0] == '[')
}

// documents returns each from its first line of substance. A marker in the first
// column ends a document wherever it stands, even within a string.
func documents(text []byte) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		var start, end, first, number int // first is 0 between documents
		for line := range bytes.Lines(text) {
			number++
			// Files that were joined keep their byte-order marks.
			rest := bytes.TrimPrefix(line, []byte("\ufeff"))
			if startsWithWord(rest, "---") || startsWithWord(rest, "...") {
				if first > 0 && !yield(piece{text[start:end], first}) {
					return
				}
				first, rest = 0, rest[len("---"):]
			}
			end += len(line)
			if first == 0 && !isBlank(rest) && rest[0] != '%' {
				start, first = end-len(rest), number
			}
		}
		if first > 0 {
			yield(piece{text[start:], first})
		}
	}
}

// splitList takes the items out of a List in block style. Each is a list of one.
func (p piece) splitList() (envelope piece, items []piece) {
	envelope.line = p.line
	number, end, inside := p.line-1, 0, false
	var dash string // with the items' indentation
	for line := range bytes.Lines(p.text) {
		number, end = number+1, end+len(line)
		if inside && dash == "" && !isBlank(line) {
			dash = strings.Repeat(" ", len(line)-len(bytes.TrimLeft(line, " "))) + "-"
		}
		switch {
		case inside && dash != "" && startsWithWord(line, dash):
			items = append(items, piece{p.text[end-len(line) : end], number})
		case inside && len(items) > 0 && (line[0] == ' ' || isBlank(line)):
			last := &items[len(items)-1]
			last.text = p.text[end-len(line)-len(last.text) : end]
		default:
			envelope.text = append(envelope.text, line...)
			staysInside := inside && isBlank(line)
			opensItems := len(items) == 0 && startsWithWord(line, "items:") && isBlank(line[len("items:"):])
			inside = staysInside || opensItems
		}
	}
	return envelope, items
}

func startsWithWord(line []byte, word string) bool {
	rest, ok := bytes.CutPrefix(line, []byte(word))
	return ok && (len(rest) == 0 || strings.IndexByte(" \t\r\n", rest[0]) >= 0)
}

// isBlank is true of a comment too.
func isBlank(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) == 0 || line[0] == '#'
}
