package serve

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/moby/sys/atomicwriter"
)

// name is that of the cluster, the user and the context in a kubeconfig.
const name = "rollcheck"

// signature is the extension that marks a kubeconfig as rollcheck's. Unlike a
// comment, it survives `kubectl config set-context`.
const signature = "written-by-rollcheck"

// WriteKubeconfig writes a file, for its owner alone, that connects to e. It
// replaces only an empty file or a kubeconfig that rollcheck left behind.
func (e *Endpoint) WriteKubeconfig(path string) error {
	if err := checkReplaceable(path); err != nil {
		return err
	}
	data, err := clientcmd.Write(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{name: {
			Server: e.URL, CertificateAuthorityData: e.Authority,
			Extensions: map[string]runtime.Object{signature: &runtime.Unknown{Raw: []byte("{}")}},
		}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: e.Token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: e.Namespace}},
		CurrentContext: name,
	})
	if err != nil {
		return err
	}
	return atomicwriter.WriteFile(path, data, 0o600)
}

// removeKubeconfig removes the file, unless it has come to hold anything but
// e's credential.
func (e *Endpoint) removeKubeconfig(path string) error {
	if tokenIn(path) != e.Token {
		return nil
	}
	return os.Remove(path)
}

func checkReplaceable(path string) error {
	if home, err := os.UserHomeDir(); err == nil && samePlace(path, filepath.Join(home, clientcmd.RecommendedHomeDir, clientcmd.RecommendedFileName)) {
		return fmt.Errorf("%s is your own kubeconfig, which rollcheck never touches; name a new file", path)
	}
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular() || info.Size() > 0 && tokenIn(path) == "":
		return fmt.Errorf("%s exists and is not a kubeconfig of rollcheck's alone, so it is left as it is; name a new file", path)
	}
	return nil
}

// samePlace compares two paths, neither of which need exist.
func samePlace(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	return filepath.Base(a) == filepath.Base(b) && filepath.Dir(a) != a && samePlace(filepath.Dir(a), filepath.Dir(b))
}

// tokenIn returns the credential in a kubeconfig that rollcheck wrote and to
// which no cluster or user has been added. For any other file it returns "".
func tokenIn(path string) string {
	config, err := clientcmd.LoadFromFile(path)
	if err != nil || len(config.Clusters) != 1 || len(config.AuthInfos) != 1 {
		return ""
	}
	cluster, user := config.Clusters[name], config.AuthInfos[name]
	if cluster == nil || user == nil || cluster.Extensions[signature] == nil {
		return ""
	}
	return user.Token
}
