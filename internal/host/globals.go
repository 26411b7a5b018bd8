package host

import (
	"context"
	"fmt"
	"math/rand"
	"os"
	"path"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-logr/logr"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/rollcheck/rollcheck/internal/history"
)

// Prepare adapts the Kubernetes libraries' globals to simulation, for the rest
// of the program. Call it before the first bubble.
var Prepare = sync.OnceFunc(func() {
	// One default handler sleeps until a real-clock instant, decades away.
	utilruntime.ErrorHandlers = []utilruntime.ErrorHandler{
		func(ctx context.Context, err error, message string, pairs ...any) {
			klog.FromContext(ctx).Error(err, message, pairs...)
		},
	}
	utilruntime.ReallyCrash = false
	utilruntime.PanicHandlers = []func(context.Context, any){func(ctx context.Context, value any) {
		p, ok := ctx.Value(processKey{}).(*Process)
		if !ok {
			p = newest.Load()
		}
		if p == nil {
			panic(value)
		}
		p.recordPanic(value)
	}}
	klog.SetLogger(logr.Discard())
	ctrllog.SetLogger(logr.Discard()) // It has no effect if the program has set one.
	// Retries jitter by the global source, which Seed can then set.
	_ = os.Setenv("GODEBUG", strings.TrimPrefix(os.Getenv("GODEBUG")+",randseednop=0", ","))
})

// Seed fixes the jitter and the random strings that the libraries draw next.
func Seed(seed int64) {
	rand.Seed(seed) //nolint:staticcheck // client-go draws from the global source.
	utilrand.Seed(seed)
}

type processKey struct{}

// newest is blamed for a panic whose context names no process.
var newest atomic.Pointer[Process]

// Forget ends the run's claim on panics. Call it when its processes are gone.
func Forget() { newest.Store(nil) }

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
