package inprocess

import (
	"fmt"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"

	"github.com/rollcheck/rollcheck/internal/history"
)

// logger keeps the operator's errors in the history, where findings can quote
// them, and sends its whole log to Log.
func (p *Process) logger() logr.Logger {
	sink := logSink{process: p}
	if p.Log != nil {
		sink.next = funcr.New(func(prefix, line string) {
			fmt.Fprintln(p.Log, time.Now().UTC().Format("15:04:05.000"), p.Actor+":", prefix, p.Record.Hide(line))
		}, funcr.Options{Verbosity: 2})
	}
	return logr.New(sink)
}

type logSink struct {
	process *Process
	next    logr.Logger
	// about is the name of the object that this logger's reconcile is for.
	about string
}

func (s logSink) Init(logr.RuntimeInfo)  {}
func (s logSink) Enabled(level int) bool { return s.next.V(level).Enabled() }

func (s logSink) Info(level int, message string, pairs ...any) {
	s.next.V(level).Info(message, pairs...)
}

func (s logSink) Error(err error, message string, pairs ...any) {
	text := message
	if err != nil {
		text += ": " + err.Error()
	}
	s.process.Record.Record(history.Complaint{Actor: s.process.Actor, Text: text, About: s.about})
	s.process.Pods.Overhear(text)
	s.next.Error(err, message, pairs...)
}

func (s logSink) WithValues(pairs ...any) logr.LogSink {
	// controller-runtime gives each reconcile a logger with the request's name.
	for i := 0; i+1 < len(pairs); i += 2 {
		if key, _ := pairs[i].(string); key == "name" {
			s.about = fmt.Sprint(pairs[i+1])
		}
	}
	s.next = s.next.WithValues(pairs...)
	return s
}

func (s logSink) WithName(name string) logr.LogSink {
	s.next = s.next.WithName(name)
	return s
}
