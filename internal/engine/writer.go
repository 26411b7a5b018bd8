package engine

import (
	"io"
	"sync"

	"github.com/rollcheck/rollcheck/internal/base/printable"
)

// writing is shared, since Options.Log and Options.Progress are often one writer.
var writing sync.Mutex

type serialWriter struct{ io.Writer }

// oneAtATime makes a writer safe for concurrent use, and spells out the control characters
// that an operator's log or a step's name may have. Nil stays nil.
func oneAtATime(w io.Writer) io.Writer {
	if w == nil {
		return nil
	}
	return serialWriter{w}
}

func (w serialWriter) Write(p []byte) (int, error) {
	writing.Lock()
	defer writing.Unlock()
	if _, err := io.WriteString(w.Writer, printable.Text(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}
