package inprocess

import (
	"reflect"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// hostedManager is the manager that Setup sees.
type hostedManager struct {
	manager.Manager
	process *Process
}

type queueFactory = func(string, workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request]

// Add gives a controller a queue that the scheduler runs. The controller's type
// is internal to controller-runtime, but these fields are exported. One with
// its own request type keeps its own queue.
func (m hostedManager) Add(r manager.Runnable) error {
	if factory, ok := fieldOf[queueFactory](r, "NewQueue"); ok {
		q := m.process.newQueue()
		*factory = q.open
	}
	// A panic is recorded as a finding, and must not take the simulator along.
	if recovers, ok := fieldOf[*bool](r, "RecoverPanic"); ok {
		*recovers = new(true)
	}
	return m.Manager.Add(r)
}

// fieldOf returns the address of a runnable's exported field of type T.
func fieldOf[T any](r manager.Runnable, name string) (*T, bool) {
	v := reflect.Indirect(reflect.ValueOf(r))
	if v.Kind() != reflect.Struct {
		return nil, false
	}
	v = v.FieldByName(name)
	if !v.IsValid() || !v.CanSet() {
		return nil, false
	}
	return reflect.TypeAssert[*T](v.Addr())
}

// PodsOf returns the network of the run that made a manager. It is false if none did.
func PodsOf(m manager.Manager) (Pods, bool) {
	hosted, ok := m.(hostedManager)
	if !ok {
		return nil, false
	}
	return hosted.process.Pods, true
}
