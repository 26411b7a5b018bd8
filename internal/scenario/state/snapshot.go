package state

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/base/tree"
)

// ContextPrefix starts the name of a state that is read from a kubeconfig's context.
const ContextPrefix = "context:"

// These comments follow the header of a snapshot.
const (
	standInsComment = "# the values of Secrets are stand-ins"
	noteComment     = "# note: "
)

// WriteSnapshot saves a real cluster's state, in the form that Write gives a run's.
func (s *State) WriteSnapshot(w io.Writer) error {
	// A bufio.Writer keeps its first error for Flush.
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, headerFormat, FormatVersion, s.Kubernetes)
	if s.StandIns {
		fmt.Fprintln(out, standInsComment)
	}
	for _, note := range s.Notes {
		fmt.Fprintln(out, noteComment+printable.Line(note))
	}
	fmt.Fprint(out, "apiVersion: v1\nkind: List\nitems:\n")
	// The encoder needs dozens of times the text's size, so it goes item by item.
	for _, o := range s.Objects {
		text, err := yaml.Marshal([]tree.Map{o.Object})
		if err != nil {
			return err
		}
		if _, err := out.Write(text); err != nil {
			return err
		}
	}
	return out.Flush()
}

// readComments takes what WriteSnapshot said of a state.
func (s *State) readComments(text []byte) {
	for line := range bytes.Lines(text) {
		comment := strings.TrimSpace(string(line))
		if comment != "" && comment != "---" && !strings.HasPrefix(comment, "#") {
			return
		}
		s.StandIns = s.StandIns || comment == standInsComment
		if note, ok := strings.CutPrefix(comment, noteComment); ok {
			s.Notes = append(s.Notes, note)
		}
	}
}
