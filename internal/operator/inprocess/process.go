// Package inprocess runs an operator's real manager inside the simulation, as one
// process of one release. It takes over only what would make a run unrepeatable
// or need a socket: work queues, the order of cache lists, the webhook server.
package inprocess

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/rollcheck/rollcheck/internal/base/memwire"
	"github.com/rollcheck/rollcheck/internal/history"
)

// Program is an operator as Go code.
type Program struct {
	Scheme  *runtime.Scheme
	Options manager.Options
	Setup   func(manager.Manager) error
}

// Surroundings are what a process runs in.
type Surroundings struct {
	Actor   string
	Cluster http.Handler
	// Pods leads to them. It is nil for a command that answers for pods itself.
	Pods   Pods
	Record *history.Recorder
	// Wake is called whenever the process has something new for the scheduler.
	Wake func()
	// Log receives the operator's log, if set.
	Log io.Writer
}

// Pods is the cluster's network.
type Pods interface {
	// DialContext takes a name or an address, and Connect an address.
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
	Connect(context.Context, netip.AddrPort) (net.Conn, error)
	// Resolve answers a DNS query, and SearchDomains completes the names in one.
	Resolve(query []byte) []byte
	SearchDomains() []string
	// SetRouted is told whether the process's own connections lead to Connect. While they may
	// not, Overhear is to be given the lines of its log.
	SetRouted(bool)
	Overhear(line string)
}

// Process is a running manager.
type Process struct {
	Surroundings
	cancel   context.CancelFunc
	webhooks *webhookMux
	// listOrder shuffles cache lists; zero leaves them sorted.
	listOrder atomic.Uint64

	mu        sync.Mutex
	queues    []*queue
	informers []*informer
	running   bool
	exit      error
}

// Start starts a process. It comes up as the scheduler answers its requests.
func Start(program Program, in Surroundings) *Process {
	ctx, cancel := context.WithCancel(context.Background())
	p := &Process{Surroundings: in, cancel: cancel, webhooks: newWebhookMux()}
	newest.Store(p)
	go func() {
		err := errors.New("the manager returned")
		defer func() {
			if value := recover(); value != nil {
				p.recordPanic(value)
				err = fmt.Errorf("panic: %v", value)
			}
			cancel()
			p.locked(func() { p.running, p.exit = false, err })
			p.Wake()
		}()
		if failure := p.run(ctx, program); failure != nil {
			err = failure
		}
	}()
	return p
}

func (p *Process) run(ctx context.Context, program Program) error {
	config := &rest.Config{Host: "http://cluster.invalid", Transport: memwire.Transport(p.Cluster), WrapTransport: p.leadStreams, QPS: -1, UserAgent: "manager"}
	mgr, err := manager.New(config, p.options(program))
	if err != nil {
		return fmt.Errorf("creating the manager: %w", err)
	}
	if err := program.Setup(hostedManager{mgr, p}); err != nil {
		return fmt.Errorf("in Setup: %w", err)
	}
	if err := mgr.Add(manager.RunnableFunc(func(context.Context) error {
		p.locked(func() { p.running = true })
		p.Wake()
		return nil
	})); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func (p *Process) options(program Program) manager.Options {
	o := program.Options
	if program.Scheme != nil {
		o.Scheme = program.Scheme
	}
	o.Logger = p.logger()
	base := o.BaseContext
	if base == nil {
		base = context.Background
	}
	o.BaseContext = func() context.Context {
		return p.claim(logr.NewContext(base(), o.Logger))
	}
	o.LeaderElection = false
	o.Metrics = metricsserver.Options{BindAddress: "0"}
	o.HealthProbeBindAddress, o.PprofBindAddress = "0", "0"
	o.WebhookServer = p.webhooks
	o.Controller.SkipNameValidation = new(true)
	o.Cache.NewInformer = p.newInformer(o.Cache.NewInformer)
	return o
}

func (p *Process) locked(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f()
}

// Stop asks the process to end, as SIGTERM does.
func (p *Process) Stop() { p.cancel() }

// Running tells whether the manager has synced its cache and started.
func (p *Process) Running() (running bool) {
	p.locked(func() { running = p.running })
	return running
}

// Exit returns why the process ended, or nil if it has not.
func (p *Process) Exit() (err error) {
	p.locked(func() { err = p.exit })
	return err
}

// Webhooks serves the process's webhooks. It is nil unless they are listening.
func (p *Process) Webhooks() http.Handler {
	if !p.webhooks.listening.Load() {
		return nil
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.webhooks.mux.ServeHTTP(w, r.WithContext(p.claim(r.Context())))
	})
}
