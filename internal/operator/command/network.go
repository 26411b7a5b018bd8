package command

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/rollcheck/rollcheck/internal/operator/gateway"
)

// joinNetwork leads the process's connections and names to the cluster's pods, if its sandbox
// can. It adds the files that a kubelet would write for that.
func (p *Process) joinNetwork(mounts map[string]string) error {
	if p.standsIn {
		return p.choosePort()
	}
	tap, err := p.box.Tap()
	p.Pods.SetRouted(err == nil)
	if err != nil {
		return nil //nolint:nilerr // The process runs without, and what it cannot reach is not tested.
	}
	frames, framesErr := p.keeping.frames(tap.Frames)
	listener, listenerErr := p.keeping.listener(tap.Listener)
	if err := errors.Join(framesErr, listenerErr); err != nil {
		return err
	}
	p.gateway = gateway.Open(frames, listener, p.Pods)
	for name, text := range map[string]string{
		"resolv.conf":   fmt.Sprintf("search %s\nnameserver %s\noptions ndots:5\n", strings.Join(p.Pods.SearchDomains(), " "), gateway.NameServer),
		"hosts":         fmt.Sprintf("%s localhost %s\n::1 localhost\n", loopback, p.pod.Name),
		"nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
	} {
		mounts["/etc/"+name] = filepath.Join(p.box.Folder, name)
		if err := os.WriteFile(mounts["/etc/"+name], []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// dialPort connects to a port on the process's loopback address.
func (p *Process) dialPort(ctx context.Context, port int) (net.Conn, error) {
	conn, err := p.box.Dial(ctx, port)
	if err != nil {
		return nil, err
	}
	return p.keeping.connection(conn)
}
