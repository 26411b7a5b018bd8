package command

import (
	"errors"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rollcheck/rollcheck/internal/base/pki"
	"github.com/rollcheck/rollcheck/internal/operator/inprocess"
	"github.com/rollcheck/rollcheck/internal/operator/sandbox"
	"github.com/rollcheck/rollcheck/internal/simcluster/serve"
)

const loopback = "127.0.0.1"

// pulse is how often a process's files are refreshed and its state looked at.
const pulse = 50 * time.Millisecond

// Process is one run of a Program.
type Process struct {
	*Program
	inprocess.Surroundings

	box     *sandbox.Sandbox
	api     *serve.Endpoint
	serving pki.Serving
	volumes []*volume
	paths   pathMap
	traffic traffic
	log     log
	gone    chan struct{}

	mu         sync.Mutex
	transports map[route]*http.Transport
	// unready is why it is not running yet, and exit how it ended.
	unready, exit error
	busyAt        time.Time
}

// Start starts a process. If that fails, the process has exited and says why.
func Start(program *Program, in inprocess.Surroundings) *Process {
	p := &Process{
		Program: program, Surroundings: in, gone: make(chan struct{}),
		transports: map[route]*http.Transport{}, unready: errNoRequest, busyAt: time.Now(),
	}
	p.log.process, p.traffic.cluster = p, in.Cluster
	command, err := p.prepare()
	go func() {
		if err == nil {
			err = p.run(command)
		}
		p.cleanUp()
		p.locked(func() { p.exit = err })
		close(p.gone)
		p.Wake()
	}()
	return p
}

func (p *Process) prepare() (command sandbox.Program, err error) {
	if p.box, err = sandbox.Open(&p.log); err != nil {
		return command, err
	}
	listener, err := p.box.Listen()
	if err != nil {
		return command, err
	}
	if p.api, err = serve.On(listener, p.traffic.handler()); err != nil {
		return command, err
	}
	p.api.Namespace = p.pod.Namespace
	var hosts []string
	for _, r := range p.routes() {
		hosts = append(hosts, r.host, r.host+".cluster.local")
	}
	if p.serving, err = webhookCertificates.For(hosts...); err != nil {
		return command, err
	}
	command = sandbox.Program{Dir: p.Dir, Mounts: p.planMounts(p.box.Folder), Hidden: credentialPaths()}
	if !p.box.Private {
		p.paths = command.Mounts
	}
	if err := p.fillVolumes(command.Mounts); err != nil {
		return command, err
	}
	env, err := p.containerEnvironment()
	if err != nil {
		return command, err
	}
	command.Args = slices.Clone(p.Args)
	for _, arg := range p.containerArgs() {
		command.Args = append(command.Args, p.paths.Replace(env.expand(arg)))
	}
	command.Env, err = p.completeEnvironment(env, listener.Addr())
	return command, err
}

func (p *Process) fillVolumes(mounts map[string]string) error {
	for _, v := range p.volumes {
		if err := v.refresh(); err != nil {
			return err
		}
	}
	// A subPath that the volume lacks is an empty folder.
	for _, source := range mounts {
		if _, err := os.Stat(source); err != nil {
			if err := os.MkdirAll(source, 0o700); err != nil {
				return err
			}
		}
	}
	return nil
}

// completeEnvironment adds what a cluster gives every pod, what this machine's
// programs need, and what the command sets.
func (p *Process) completeEnvironment(container environment, api net.Addr) ([]string, error) {
	_, port, _ := net.SplitHostPort(api.String())
	home, temporary := filepath.Join(p.box.Folder, "home"), filepath.Join(p.box.Folder, "tmp")
	env := environment{"HOME": home, "HOSTNAME": p.pod.Name, "LANG": "C.UTF-8", "TZ": "UTC"}
	for name, value := range container {
		env[name] = p.paths.Replace(value)
	}
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			env[name] = value
		}
	}
	if !p.box.Private {
		env["TMPDIR"] = temporary
	}
	for _, setting := range p.Env {
		name, value, _ := strings.Cut(setting, "=")
		env[name] = value
	}
	kubeconfig := filepath.Join(p.box.Folder, "kubeconfig")
	maps.Copy(env, environment{"KUBECONFIG": kubeconfig, "KUBERNETES_SERVICE_HOST": loopback, "KUBERNETES_SERVICE_PORT": port})
	return env.list(), errors.Join(
		os.MkdirAll(filepath.Join(home, ".kube"), 0o700), os.Mkdir(temporary, 0o700), p.paths.linkTemporary(temporary),
		p.api.WriteKubeconfig(kubeconfig), os.Symlink(kubeconfig, filepath.Join(home, ".kube", "config")),
	)
}

// run tends the process until it ends, and returns how it did.
func (p *Process) run(command sandbox.Program) error {
	ended := make(chan error, 1)
	go func() { ended <- p.box.Run(command) }()
	ticker := time.NewTicker(pulse)
	defer ticker.Stop()
	for last, demand := time.Now(), time.Duration(0); ; {
		select {
		case err := <-ended:
			return err
		case <-ticker.C:
		}
		// A source that has gone leaves its files as they were, as in a pod.
		for _, v := range p.volumes {
			_ = v.refresh()
		}
		if !p.Running() {
			p.probe()
		}
		if elapsed := time.Since(last); elapsed >= 5*pulse {
			before := demand
			last, demand = time.Now(), p.box.Demand()
			if p.traffic.lively() || demand-before > elapsed/2 {
				p.locked(func() { p.busyAt = last })
			}
		}
	}
}

func (p *Process) probe() {
	unready := p.traffic.unready()
	if unready == nil {
		unready = p.probeWebhooks()
	}
	p.locked(func() { p.unready = unready })
	p.Wake()
}

func (p *Process) cleanUp() {
	if p.api != nil {
		_ = p.api.Close()
	}
	if p.box != nil {
		p.box.Close()
		// The last refresh may have come after the keeper cleaned up.
		_ = os.RemoveAll(p.box.Folder)
	}
	p.log.flush()
	p.locked(func() {
		for _, t := range p.transports {
			t.CloseIdleConnections()
		}
	})
}

func (p *Process) locked(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f()
}

// Running tells whether the process has called the API, holds any lease that it
// asked for, and answers its webhooks.
func (p *Process) Running() (running bool) {
	p.locked(func() { running = p.unready == nil && p.exit == nil })
	return running
}

// Exit returns why the process ended, or nil if it has not.
func (p *Process) Exit() (err error) {
	p.locked(func() { err = p.exit })
	return err
}

// BusyAt is when it was last seen computing, waiting for a processor or for an
// answer, or reading something for the first time.
func (p *Process) BusyAt() (at time.Time) {
	p.locked(func() { at = p.busyAt })
	return at
}

// Stop sends the process SIGTERM.
func (p *Process) Stop() {
	if p.box != nil {
		p.box.Terminate()
	}
}

// Kill returns once the process, its children and its files are gone.
func (p *Process) Kill() {
	if p.box != nil {
		p.box.Close()
	}
	<-p.gone
}

// webhookCertificates are apart from the API server's, since operators are given their keys.
var webhookCertificates pki.Cache
