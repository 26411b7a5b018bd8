package inprocess

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"runtime"
	"strings"
	"sync/atomic"

	"k8s.io/klog/v2"

	"github.com/rollcheck/rollcheck/internal/history"
)

type processKey struct{}

// claim marks a context as the process's, so that a panic under it is too.
func (p *Process) claim(ctx context.Context) context.Context {
	return context.WithValue(ctx, processKey{}, p)
}

// newest is blamed for a panic whose context names no process.
var newest atomic.Pointer[Process]

// Forget ends the run's claim on panics. Call it when its processes are gone.
func Forget() { newest.Store(nil) }

// blame records a panic that a Kubernetes library has caught.
func blame(ctx context.Context, value any) {
	p, _ := ctx.Value(processKey{}).(*Process)
	// An informer gives its handlers a logger, and no context.
	sink, _ := klog.FromContext(ctx).GetSink().(logSink)
	p = cmp.Or(p, sink.process, newest.Load())
	if p == nil {
		panic(value)
	}
	p.recordPanic(value)
}

// recordPanic must be called while the panicking stack is still there.
func (p *Process) recordPanic(value any) {
	p.Record.Record(history.Panic{Actor: p.Actor, Value: fmt.Sprint(value), Stack: panicStack()})
}

func panicStack() (stack []string) {
	const shown = 5
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for panicking, more := false, true; more && len(stack) < shown; {
		var f runtime.Frame
		f, more = frames.Next()
		if panicking && !strings.HasPrefix(f.Function, "runtime.") {
			stack = append(stack, fmt.Sprintf("%s (%s:%d)", path.Base(f.Function), path.Base(f.File), f.Line))
		}
		panicking = panicking || f.Function == "runtime.gopanic"
	}
	return stack
}
