package inprocess

import (
	"context"
	"math/rand"
	"os"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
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
	utilruntime.PanicHandlers = []func(context.Context, any){blame}
	SilenceLibraries()
	ctrllog.SetLogger(logr.Discard()) // It has no effect if the program has set one.
	// Retries jitter by the global source, which Seed can then set.
	_ = os.Setenv("GODEBUG", strings.TrimPrefix(os.Getenv("GODEBUG")+",randseednop=0", ","))
})

// SilenceLibraries drops what the Kubernetes libraries log in this program.
var SilenceLibraries = sync.OnceFunc(func() { klog.SetLogger(logr.Discard()) })

// Seed fixes the jitter and the random strings that the libraries draw next.
func Seed(seed int64) {
	rand.Seed(seed) //nolint:staticcheck // client-go draws from the global source.
	utilrand.Seed(seed)
}
