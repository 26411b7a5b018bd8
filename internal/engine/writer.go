package engine

import (
	"io"
	"sync"
)

// writing is shared, since Options.Log and Options.Progress are often one writer.
var writing sync.Mutex

type serialWriter struct{ io.Writer }

// oneAtATime makes a writer safe for concurrent use. Nil stays nil.
func oneAtATime(w io.Writer) io.Writer {
	if w == nil {
		return nil
	}
	return serialWriter{w}
}

func (w serialWriter) Write(p []byte) (int, error) {
	writing.Lock()
	defer writing.Unlock()
	return w.Writer.Write(p)
}
