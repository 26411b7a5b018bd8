package command

import (
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/rollcheck/rollcheck/internal/base/memwire"
	"github.com/rollcheck/rollcheck/internal/operator/gateway"
	"github.com/rollcheck/rollcheck/internal/operator/inprocess"
	"github.com/rollcheck/rollcheck/internal/operator/sandbox"
	"github.com/rollcheck/rollcheck/internal/simcluster/serve"
)

const loopback = "127.0.0.1"

// Process is one run of a Program.
type Process struct {
	*Program
	inprocess.Surroundings

	keeping timekeeping
	box     *sandbox.Sandbox
	api     *serve.Endpoint
	// gateway is nil where connections cannot be led to pods.
	gateway *gateway.Gateway
	// port is where a stand-in is to listen.
	port    int
	volumes []*volume
	paths   pathMap
	traffic traffic
	log     log
	gone    chan struct{}

	mu         sync.Mutex
	transports map[route]*http.Transport
	// unready is why it is not running yet, and exit how it ended.
	unready, exit error
}

// timekeeping is what differs between a process on the wall clock (wall.go) and one on a
// clock that skips (skipping.go).
type timekeeping interface {
	// output returns where the process is to write, for that to reach log.
	output(log io.Writer) (io.Writer, error)
	// listener and connection take over a socket that leads to the process.
	listener(net.Listener) (net.Listener, error)
	connection(net.Conn) (net.Conn, error)
	// frames does the same for a packet socket.
	frames(*os.File) (io.ReadWriteCloser, error)
	// defaults are variables that the process gets unless it is given others.
	defaults() environment
	// run returns when the process has ended, and says how.
	run(sandbox.Program) error
	terminate()
	// kill makes run return, if the sandbox has been closed.
	kill()
}

func newProcess(program *Program, in inprocess.Surroundings) *Process {
	p := &Process{
		Program: program, Surroundings: in, gone: make(chan struct{}), transports: map[route]*http.Transport{}, unready: errNoRequest,
	}
	p.log.process, p.traffic.cluster = p, memwire.Transport(in.Cluster)
	return p
}

// start starts the process. If that fails, it has exited and says why.
func (p *Process) start(keeping timekeeping) {
	p.keeping = keeping
	command, err := p.prepare()
	go func() {
		if err == nil {
			err = keeping.run(command)
		}
		p.cleanUp()
		p.locked(func() { p.exit = err })
		close(p.gone)
		p.Wake()
	}()
}

func (p *Process) prepare() (command sandbox.Program, err error) {
	output, err := p.keeping.output(&p.log)
	if err != nil {
		return command, err
	}
	if p.box, err = sandbox.Open(output); err != nil {
		return command, err
	}
	address, err := p.serveAPI()
	if err != nil {
		return command, err
	}
	mounts := p.planMounts(p.box.Folder)
	if err := p.joinNetwork(mounts); err != nil {
		return command, err
	}
	if !p.box.Private {
		p.paths = mounts
	}
	if err := p.fillVolumes(mounts); err != nil {
		return command, err
	}
	env, err := p.containerEnvironment(serviceEnvironment(address))
	if err != nil {
		return command, err
	}
	if p.IsImage() {
		// A manifest's own address for the API server leads nowhere.
		maps.Copy(env, serviceEnvironment(address))
		command, err = p.inImage(env, p.keeping.defaults())
	} else {
		command, err = p.onThisMachine(env, address)
	}
	maps.Copy(mounts, p.Files)
	command.Mounts, command.Hostname = mounts, p.pod.Name
	return command, err
}

// onThisMachine returns what to run for a program that is no image.
func (p *Process) onThisMachine(env environment, api net.Addr) (command sandbox.Program, err error) {
	command = sandbox.Program{Dir: p.Dir, Args: slices.Clone(p.Args), Hidden: credentialPaths()}
	for _, arg := range p.containerArgs() {
		command.Args = append(command.Args, p.paths.Replace(env.expand(arg)))
	}
	command.Env, err = p.completeEnvironment(env, api)
	return command, err
}

// serveAPI puts the cluster on a port in the sandbox.
func (p *Process) serveAPI() (net.Addr, error) {
	listener, err := p.box.Listen()
	if err == nil {
		listener, err = p.keeping.listener(listener)
	}
	if err == nil {
		p.api, err = serve.On(listener, p.apiCertificate, p.newToken(), p.traffic.handler())
	}
	if err != nil {
		return nil, err
	}
	p.api.Namespace = p.pod.Namespace
	return listener.Addr(), nil
}

func (p *Process) fillVolumes(mounts map[string]string) error {
	for _, v := range p.volumes {
		if _, err := v.refresh(); err != nil {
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
	home, temporary := filepath.Join(p.box.Folder, "home"), filepath.Join(p.box.Folder, "tmp")
	env := environment{"HOME": home, "HOSTNAME": p.pod.Name, "LANG": "C.UTF-8", "TZ": "UTC"}
	maps.Copy(env, p.keeping.defaults())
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
	env.set(p.Env)
	if p.port != 0 {
		env[portVariable] = strconv.Itoa(p.port)
	}
	kubeconfig := filepath.Join(p.box.Folder, "kubeconfig")
	env["KUBECONFIG"] = kubeconfig
	maps.Copy(env, serviceEnvironment(api))
	return env.list(), errors.Join(
		os.MkdirAll(filepath.Join(home, ".kube"), 0o700), os.Mkdir(temporary, 0o700), p.paths.linkTemporary(temporary),
		p.api.WriteKubeconfig(kubeconfig), os.Symlink(kubeconfig, filepath.Join(home, ".kube", "config")),
	)
}

// refreshVolumes tells whether any file changed. A source that has gone leaves its files
// as they were, as in a pod.
func (p *Process) refreshVolumes() (changed bool) {
	for _, v := range p.volumes {
		wrote, _ := v.refresh()
		changed = changed || wrote
	}
	return changed
}

// probe finds out whether the process has come to be running.
func (p *Process) probe() {
	unready := p.traffic.unready()
	if unready == nil {
		unready = p.probeWebhooks()
	}
	p.locked(func() { p.unready = unready })
	if unready == nil {
		p.Wake()
	}
}

func (p *Process) cleanUp() {
	if p.api != nil {
		_ = p.api.Close()
	}
	if p.gateway != nil {
		_ = p.gateway.Close()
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

// Stop sends the process SIGTERM.
func (p *Process) Stop() {
	if p.box != nil {
		p.keeping.terminate()
	}
}

// Kill returns once the process, its children and its files are gone.
func (p *Process) Kill() {
	if p.box != nil {
		p.box.Close()
	}
	p.keeping.kill()
	<-p.gone
}
