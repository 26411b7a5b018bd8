package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"syscall"

	"github.com/rollcheck/rollcheck/internal/base/strict"
)

// Formats are those that standard output can have.
var Formats = []string{"text", "json"}

// jsonVersion is that of the JSON forms.
const jsonVersion = 1

// Output is where a command's outcome goes. Writing to it adds to the text for people.
type Output struct {
	text io.Writer
	// json is nil unless it was asked for.
	json  io.Writer
	files []string
	// err is that of the first write that failed, as one does on a full disk.
	err error
}

// Open finds, before a long run, what would keep the outcome from being written. If standard
// output is for JSON, the text goes to standard error.
func Open(format string, files []string, stdout, stderr io.Writer) (*Output, error) {
	if err := strict.OneOf("output", format, Formats...); err != nil {
		return nil, err
	}
	o := &Output{text: coloured(stdout), files: files}
	if format == "json" {
		o.text, o.json = coloured(stderr), stdout
	}
	return o, Check(files)
}

func (o *Output) Write(p []byte) (int, error) {
	n, err := o.text.Write(p)
	o.err = cmp.Or(o.err, unlessUnread(err))
	return n, err
}

// unlessUnread drops the error of a pipe whose reader has left. It has all that it wanted.
func unlessUnread(err error) error {
	if errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}

// finish writes the JSON, and the report's files.
func finish[JSON any](o *Output, form JSON, r *Report) error {
	err := o.err
	if o.json != nil {
		encoder := json.NewEncoder(o.json)
		encoder.SetIndent("", "  ")
		err = unlessUnread(encoder.Encode(form))
	}
	if err != nil {
		err = fmt.Errorf("writing the report: %w", err)
	}
	return errors.Join(err, r.Write(o.files))
}
