package command

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// inherited has the only variables that pass from this process to an operator:
// those by which programs find their own parts. Any other may be a credential.
var inherited = []string{
	"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "GOCOVERDIR",
	"GOROOT", "GOPATH", "GOCACHE", "GOMODCACHE", "PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV", "JAVA_HOME", "NODE_PATH",
}

// credentialPaths returns where the user's keys to real clusters and clouds are.
func credentialPaths() (paths []string) {
	if home, err := os.UserHomeDir(); err == nil {
		for _, folder := range []string{".kube", ".aws", ".azure", ".config/gcloud", ".oci", ".docker", ".config/containers", ".config/helm", ".ssh"} {
			paths = append(paths, filepath.Join(home, folder))
		}
	}
	for _, name := range []string{"KUBECONFIG", "GOOGLE_APPLICATION_CREDENTIALS", "AWS_SHARED_CREDENTIALS_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE", "HELM_REGISTRY_CONFIG", "REGISTRY_AUTH_FILE"} {
		for _, path := range filepath.SplitList(os.Getenv(name)) {
			if path, err := filepath.Abs(path); err == nil && isFile(path) {
				paths = append(paths, path)
			}
		}
	}
	for name, file := range map[string]string{"DOCKER_CONFIG": "config.json", "XDG_RUNTIME_DIR": "containers/auth.json"} {
		if path := filepath.Join(os.Getenv(name), file); filepath.IsAbs(path) && isFile(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// environment is a process's variables.
type environment map[string]string

func (e environment) list() (list []string) {
	for _, name := range slices.Sorted(maps.Keys(e)) {
		list = append(list, name+"="+e[name])
	}
	return list
}

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand replaces $(NAME) as a kubelet does: an unknown name stays, and $$ is $.
func (e environment) expand(text string) string {
	return reference.ReplaceAllStringFunc(text, func(found string) string {
		if found == "$$" {
			return "$"
		}
		if value, known := e[found[2:len(found)-1]]; known {
			return value
		}
		return found
	})
}

// serviceEnvironment returns the variables by which every pod finds the API server.
func serviceEnvironment(api net.Addr) environment {
	_, port, _ := net.SplitHostPort(api.String())
	return environment{"KUBERNETES_SERVICE_HOST": loopback, "KUBERNETES_SERVICE_PORT": port}
}

// containerEnvironment adds the variables that the container asks for to those of services,
// which they may refer to.
func (p *Process) containerEnvironment(services environment) (environment, error) {
	env := maps.Clone(services)
	for _, from := range p.container().EnvFrom {
		data, err := p.entriesOf(from)
		if err != nil {
			return nil, err
		}
		for name, value := range data {
			env[from.Prefix+name] = string(value)
		}
	}
	for _, v := range p.container().Env {
		if v.ValueFrom == nil {
			env[v.Name] = env.expand(v.Value)
		} else if value, err := p.valueFrom(v.ValueFrom); err != nil {
			return nil, fmt.Errorf("variable %s: %w", v.Name, err)
		} else if value != nil {
			env[v.Name] = string(value)
		}
	}
	return env, nil
}

func (p *Process) entriesOf(from corev1.EnvFromSource) (files, error) {
	switch {
	case from.ConfigMapRef != nil:
		return p.data(typed.ConfigMaps.Key(p.pod.Namespace, from.ConfigMapRef.Name), from.ConfigMapRef.Optional)
	case from.SecretRef != nil:
		return p.data(typed.Secrets.Key(p.pod.Namespace, from.SecretRef.Name), from.SecretRef.Optional)
	}
	return nil, nil
}

// valueFrom returns nil for an optional value that is not there.
func (p *Process) valueFrom(from *corev1.EnvVarSource) ([]byte, error) {
	entry := func(key kube.Key, name string, optional *bool) ([]byte, error) {
		data, err := p.data(key, optional)
		if _, found := data[name]; err == nil && !found && !ptr.Deref(optional, false) {
			err = fmt.Errorf("%s has no key %s", key, name)
		}
		return data[name], err
	}
	switch {
	case from.ConfigMapKeyRef != nil:
		ref := from.ConfigMapKeyRef
		return entry(typed.ConfigMaps.Key(p.pod.Namespace, ref.Name), ref.Key, ref.Optional)
	case from.SecretKeyRef != nil:
		ref := from.SecretKeyRef
		return entry(typed.Secrets.Key(p.pod.Namespace, ref.Name), ref.Key, ref.Optional)
	}
	return p.downward(from.FieldRef, from.ResourceFieldRef), nil
}

// data returns the entries of a ConfigMap or a Secret.
func (p *Process) data(key kube.Key, optional *bool) (files, error) {
	data := files{}
	switch o := p.Record.Get(key).(type) {
	case *corev1.Secret:
		maps.Copy(data, o.Data)
	case *corev1.ConfigMap:
		maps.Copy(data, o.BinaryData)
		for name, text := range o.Data {
			data[name] = []byte(p.paths.Replace(text))
		}
	default:
		if !ptr.Deref(optional, false) {
			return nil, fmt.Errorf("its Deployment needs %s, which the install manifests lack; add a file that has it with --install", key)
		}
	}
	return data, nil
}

// downward returns one of the pod's own fields.
func (p *Process) downward(field *corev1.ObjectFieldSelector, amount *corev1.ResourceFieldSelector) []byte {
	if amount != nil {
		return fmt.Append(nil, p.amount(amount))
	}
	if field == nil {
		return nil
	}
	values := map[string]string{
		"metadata.name": p.pod.Name, "metadata.namespace": p.pod.Namespace, "metadata.uid": string(p.pod.UID),
		"spec.serviceAccountName": p.Account().Name, "spec.nodeName": Node,
		"status.podIP": loopback, "status.podIPs": loopback, "status.hostIP": loopback, "status.hostIPs": loopback,
	}
	for path, entries := range map[string]map[string]string{"metadata.labels": p.pod.Labels, "metadata.annotations": p.pod.Annotations} {
		var lines []string
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			values[path+"['"+name+"']"] = entries[name]
			lines = append(lines, fmt.Sprintf("%s=%q", name, entries[name]))
		}
		values[path] = strings.Join(lines, "\n")
	}
	return []byte(values[field.FieldPath])
}

// amount rounds up to whole divisors. An unset limit is that of a roomy node.
func (p *Process) amount(field *corev1.ResourceFieldSelector) int64 {
	side, name, _ := strings.Cut(field.Resource, ".")
	quantity := p.container().Resources.Requests[corev1.ResourceName(name)]
	if side == "limits" {
		quantity = p.container().Resources.Limits[corev1.ResourceName(name)]
		if quantity.IsZero() {
			quantity = resource.MustParse(cmp.Or(map[string]string{"cpu": "4"}[name], "16Gi"))
		}
	}
	divisor := cmp.Or(field.Divisor.MilliValue(), 1000)
	return (quantity.MilliValue() + divisor - 1) / divisor
}
