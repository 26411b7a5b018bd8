package command

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/rollcheck/rollcheck/internal/base/printable"
	"github.com/rollcheck/rollcheck/internal/history"
)

// How much of a log is kept, to show when the process fails.
const (
	tailLines   = 15
	longestLine = 1 << 20
	lineKept    = 4000
	lineShown   = 400
)

var (
	// Go's runtime, and apimachinery for a panic that it recovers.
	panicked = regexp.MustCompile(`^(?:panic|fatal error): (.*)|Observed a panic(?: in reconciler)?(?:.*"panic": ?"([^"]*)"|: ([^"\t]*)|)`)
	// zap, logrus, slog, Python and klog.
	failed = regexp.MustCompile(`\bERROR\b|"level": ?"error"|level=error|^E\d{4} `)
	// zap puts a stack trace after the error, in a field of its own.
	stackField = regexp.MustCompile(`, ?"(stacktrace|errorVerbose)": ?"(?:[^"\\]|\\.)*"`)
	// The start of a Go traceback or of a list of flags, which can run to pages.
	dump = regexp.MustCompile(`^goroutine \d+ \[|^[Uu]sage\b`)
)

// log takes a process's output, and notes its errors and panics in the history.
type log struct {
	process *Process

	mu      sync.Mutex
	partial []byte
	tail    []string
	// dumped counts the lines since a dump began.
	dumped int
}

func (l *log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.partial = append(l.partial, p...)
	for {
		line, rest, whole := bytes.Cut(l.partial, []byte("\n"))
		if !whole && len(line) < longestLine {
			return len(p), nil
		}
		l.take(string(line))
		l.partial = rest
	}
}

func (l *log) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.take(string(l.partial))
	l.partial = nil
}

// take hides Secrets only in what leaves it, since that costs more than all the rest.
func (l *log) take(line string) {
	p := l.process
	line = strings.TrimRight(line, " \r")
	if line == "" {
		return
	}
	if p.Log != nil {
		fmt.Fprintln(p.Log, p.Actor+":", p.Record.Hide(line))
	}
	if !p.standsIn && !p.isTask {
		l.note(line)
	}
	if l.dumped > 0 || dump.MatchString(line) {
		l.dumped++
	}
	// The lines that matter come before a dump, and at its top.
	if l.dumped < tailLines/2 {
		l.tail = append(l.tail[max(len(l.tail)+1-tailLines, 0):], line)
	}
}

// note records what a line of the operator's says of its troubles.
func (l *log) note(line string) {
	p := l.process
	p.Pods.Overhear(line)
	// A panic on the way up may well be about something that its pod would have had.
	mayBePanic := strings.Contains(line, "panic") || strings.HasPrefix(line, "fatal")
	if mayBePanic && p.Running() {
		if m := panicked.FindStringSubmatch(p.Record.Hide(line)); m != nil {
			p.Record.Record(history.Panic{Actor: p.Actor, Value: fmt.Sprintf("%.*s", lineShown, strings.Join(m[1:], ""))})
		}
	}
	mayBeError := line[0] == 'E' || strings.Contains(line, "ERROR") || strings.Contains(line, "error")
	if mayBeError && failed.MatchString(stackField.ReplaceAllString(line, "")) {
		p.Record.Record(history.Complaint{Actor: p.Actor, Text: l.shown(line, lineKept)})
		l.dumped = 0
	}
}

func (l *log) shown(line string, length int) string {
	return printable.Abridge(stackField.ReplaceAllString(l.process.Record.Hide(line), ""), length)
}

func (l *log) end() (lines []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, line := range l.tail {
		lines = append(lines, l.shown(line, lineShown))
	}
	return lines
}
