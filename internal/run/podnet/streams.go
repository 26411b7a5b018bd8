package podnet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	utilproxy "k8s.io/apimachinery/pkg/util/proxy"
	"k8s.io/apiserver/pkg/util/proxy"
	"k8s.io/cri-streaming/pkg/streaming/portforward"
	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
	"k8s.io/streaming/pkg/httpstream/wsstream"
	"k8s.io/utils/exec"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/base/memwire"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/scenario/answer"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver/wire"
)

// An exec or a port forward is served by the code that a container runtime uses. The newest
// WebSocket protocols are turned into SPDY first, by the code that an API server uses.

// idleLimit is a kubelet's default.
const idleLimit = 4 * time.Hour

var errNoUpgrade = apierrors.NewBadRequest("Upgrade request required")

func (x exchange) exec() error {
	options := execOptions(x.r.URL.Query())
	pod, err := x.pod(x.info.Name)
	if err != nil {
		return err
	}
	container, err := x.runningContainer(pod, options)
	if err != nil {
		return err
	}
	if !memwire.IsUpgrade(x.r) {
		return errNoUpgrade
	}
	// A terminal has one output.
	streams := remotecommand.Options{Stdin: options.Stdin, Stdout: options.Stdout, Stderr: options.Stderr && !options.TTY, TTY: options.TTY}
	var h http.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		remotecommand.ServeExec(w, r, runtimeOf{x, pod}, pod.Name, string(pod.UID), container, options.Command, &streams,
			idleLimit, remotecommand.DefaultStreamCreationTimeout, remotecommand.SupportedStreamingProtocols)
	})
	if wsstream.IsWebSocketRequestWithStreamCloseProtocol(x.r) {
		h = proxy.NewStreamTranslatorHandler(&url.URL{Scheme: "http", Host: "kubelet", Path: "/exec"}, memwire.Dialing(x.r.Context(), h), 0,
			proxy.Options{Stdin: streams.Stdin, Stdout: streams.Stdout, Stderr: streams.Stderr, Tty: streams.TTY})
	}
	h.ServeHTTP(x.w, x.r)
	return nil
}

func execOptions(query url.Values) corev1.PodExecOptions {
	on := func(name string) (on bool) {
		values := query[name]
		_ = runtime.Convert_Slice_string_To_bool(&values, &on, nil) // It cannot fail.
		return on
	}
	return corev1.PodExecOptions{
		Container: query.Get("container"), Command: query["command"], Stdin: on("stdin"), Stdout: on("stdout"), Stderr: on("stderr"), TTY: on("tty"),
	}
}

// runningContainer returns the name of the one that a command is for.
func (x exchange) runningContainer(pod *corev1.Pod, options corev1.PodExecOptions) (string, error) {
	name := options.Container
	if name == "" && len(pod.Spec.Containers) > 1 {
		return "", apierrors.NewBadRequest("a container name must be specified for pod " + pod.Name)
	}
	name = cmp.Or(name, pod.Spec.Containers[0].Name)
	if !slices.ContainsFunc(slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers), func(c corev1.Container) bool { return c.Name == name }) {
		return "", apierrors.NewBadRequest(fmt.Sprintf("container %s is not valid for pod %s", name, pod.Name))
	}
	running := slices.ContainsFunc(slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses), func(c corev1.ContainerStatus) bool {
		return c.Name == name && c.State.Running != nil
	})
	if !running || !x.runs(pod) {
		x.Record.Record(history.Call{Actor: x.actor, Pod: kube.KeyOf(pod), Command: options.Command, Outcome: history.PodDown})
		return "", apierrors.NewInternalError(fmt.Errorf("container not found (%q)", name))
	}
	return name, nil
}

func (x exchange) portForward() error {
	pod, err := x.pod(x.info.Name)
	if err != nil {
		return err
	}
	if !memwire.IsUpgrade(x.r) {
		return errNoUpgrade
	}
	// Only the older WebSocket protocol names its ports in advance.
	var options portforward.V4Options
	for port := range strings.SplitSeq(strings.Join(x.r.URL.Query()["ports"], ","), ",") {
		if number, err := strconv.ParseUint(port, 10, 16); err == nil {
			options.Ports = append(options.Ports, int32(number))
		}
	}
	var h http.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		portforward.ServePortForward(w, r, runtimeOf{x, pod}, pod.Name, string(pod.UID), &options,
			idleLimit, remotecommand.DefaultStreamCreationTimeout, portforward.SupportedProtocols)
	})
	if wsstream.IsWebSocketRequestWithTunnelingProtocol(x.r) {
		kubelet := memwire.Dialing(x.r.Context(), h)
		h = proxy.NewTunnelingHandler(utilproxy.NewUpgradeAwareHandler(&url.URL{Scheme: "http", Host: "kubelet", Path: "/portforward"}, kubelet, false, true, failures{}))
	}
	h.ServeHTTP(x.w, x.r)
	return nil
}

// failures answers for a proxy that cannot go on.
type failures struct{}

func (failures) Error(w http.ResponseWriter, _ *http.Request, err error) { wire.Plain.Fail(w, err) }

// runtimeOf stands in for the container runtime of one pod.
type runtimeOf struct {
	x   exchange
	pod *corev1.Pod
}

// ExecInContainer gives the first reply that fits, or else the stand-in's, or else succeeds.
func (r runtimeOf) ExecInContainer(
	ctx context.Context, _, _, container string, command []string,
	in io.Reader, stdout, stderr io.WriteCloser, _ bool, _ <-chan remotecommand.TerminalSize, _ time.Duration,
) error {
	if in != nil {
		go io.Copy(io.Discard, in) //nolint:errcheck // The command reads nothing.
	}
	call := history.Call{Actor: r.x.actor, Pod: kube.KeyOf(r.pod), Command: command, Outcome: history.Answered}
	reply, answered := r.replyTo(ctx, container, command)
	if !answered {
		call.Outcome = history.Assumed
	}
	r.x.Record.Record(call)
	if err := errors.Join(send(stdout, reply.Stdout), send(stderr, reply.Stderr)); err != nil || reply.Exit == 0 {
		return err
	}
	return exec.CodeExitError{Err: fmt.Errorf("exit code %d", reply.Exit), Code: reply.Exit}
}

func (r runtimeOf) replyTo(ctx context.Context, container string, command []string) (_ execReply, answered bool) {
	for _, rule := range r.x.rulesFor(r.pod) {
		if i := slices.IndexFunc(rule.Exec, func(e answer.Exec) bool { return e.Fits(command) }); i >= 0 {
			e := rule.Exec[i]
			if e.Starts {
				r.x.Start(kube.KeyOf(r.pod))
			}
			return execReply{r.x.render(e.Stdout, r.pod), r.x.render(e.Stderr, r.pod), e.Exit}, true
		}
	}
	program := r.x.standInFor(r.pod)
	if program == nil {
		return execReply{}, false
	}
	return r.x.askStandIn(ctx, program, r.pod, greeting{Exec: command, Container: container})
}

// send takes nil for a stream that the client did not ask for.
func send(stream io.Writer, text string) error {
	if stream == nil || text == "" {
		return nil
	}
	_, err := io.WriteString(stream, text)
	return err
}

// PortForward is one connection, which may come long after the forward was opened.
func (r runtimeOf) PortForward(ctx context.Context, _, _ string, port int32, stream io.ReadWriteCloser) error {
	pod, err := r.x.pod(r.pod.Name)
	if err != nil || pod.UID != r.pod.UID {
		return errors.New("the pod is gone")
	}
	conn, err := r.x.connect(ctx, r.x.actor, target{pod, int(port)})
	if err != nil {
		return err
	}
	memwire.Join(stream, conn)
	return nil
}
