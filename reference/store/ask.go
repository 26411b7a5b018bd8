package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"
)

// way is how the operator asks its pods whether they are in sync, before it restarts one. The
// variable ASK chooses it.
type way string

const (
	// unasked takes a pod's readiness for its word.
	unasked way = ""
	// byHTTP goes to the pod's address, and byService to its name under the peers' Service.
	byHTTP    way = "http"
	byService way = "service"
	// byExec runs a command in it.
	byExec way = "exec"
)

const statusPort = 7000

// inSync fails unless each pod says that it is.
func (p *pass) inSync(ctx context.Context, pods []*corev1.Pod) error {
	if p.way == unasked {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for _, pod := range pods {
		status, err := p.ask(ctx, pod)
		if err != nil {
			return fmt.Errorf("asking %s: %w", pod.Name, err)
		}
		if strings.TrimSpace(status) != "ok" {
			return fmt.Errorf("%s is not in sync: %q", pod.Name, status)
		}
	}
	return nil
}

func (p *pass) ask(ctx context.Context, pod *corev1.Pod) (string, error) {
	switch p.way {
	case byExec:
		return execute(ctx, p.config, pod, "dbctl", "status")
	case byService:
		return get(ctx, pod.Name+"."+pod.Spec.Subdomain+"."+pod.Namespace+".svc")
	}
	return get(ctx, pod.Status.PodIP)
}

func get(ctx context.Context, host string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("http://%s:%d/status", host, statusPort), nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func execute(ctx context.Context, config *rest.Config, pod *corev1.Pod, command ...string) (string, error) {
	clients, err := kubernetes.NewForConfig(config)
	if err != nil {
		return "", err
	}
	request := clients.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("exec").
		VersionedParams(&corev1.PodExecOptions{Command: command, Stdout: true}, scheme.ParameterCodec)
	executor, err := remotecommand.NewSPDYExecutor(config, http.MethodPost, request.URL())
	if err != nil {
		return "", err
	}
	var stdout strings.Builder
	err = executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdout: &stdout})
	return stdout.String(), err
}
