package commands

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/rollcheck/rollcheck/internal/operator/sandbox"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// layerOf takes the contents of files by their paths. /var/run is a link, as in most images.
func layerOf(files map[string][]byte) v1.Layer {
	var data bytes.Buffer
	archive := tar.NewWriter(&data)
	must(0, archive.WriteHeader(&tar.Header{Name: "var/run", Typeflag: tar.TypeSymlink, Linkname: "/run"}))
	for path, contents := range files {
		must(0, archive.WriteHeader(&tar.Header{Name: path, Mode: 0o755, Size: int64(len(contents))}))
		must(archive.Write(contents))
	}
	must(0, archive.Close())
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data.Bytes())), nil }
	return must(tarball.LayerFromOpener(open, tarball.WithCompressionLevel(gzip.NoCompression)))
}

var libraryPath = regexp.MustCompile(`(?m)(/\S+) \(0x`)

// programLayer has a program of this machine's at a path, and its shared libraries at theirs.
func programLayer(path, program string) v1.Layer {
	files := map[string][]byte{path: must(os.ReadFile(program))}
	// It fails for a program that needs none.
	libraries, _ := exec.Command("ldd", program).Output()
	for _, match := range libraryPath.FindAllSubmatch(libraries, -1) {
		files[string(match[1])] = must(os.ReadFile(string(match[1])))
	}
	return layerOf(files)
}

// stencilLayer also puts the operator's chart and its sample on the stage.
var stencilLayer = sync.OnceValue(func() v1.Layer {
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", stage, "./stencil")
	build.Stderr = os.Stderr
	must(0, errors.Join(build.Run(), os.CopyFS(filepath.Join(stage, "stencil.d"), os.DirFS("stencil"))))
	return programLayer("/opt/bin/stencil", filepath.Join(stage, "stencil"))
})

// stencilImage gives pods a banner. It has more layers on top, if any are given.
func stencilImage(banner string, entrypoint string, more ...v1.Layer) v1.Image {
	settings := v1.Config{Entrypoint: []string{entrypoint}, WorkingDir: "/app", Env: []string{"PATH=/opt/bin", "BANNER_FILE=/shared/banner"}}
	files := layerOf(map[string][]byte{"/app/banner": []byte(banner), "/app/crd.yaml": must(os.ReadFile("stencil/crd.yaml"))})
	image := must(mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: runtime.GOARCH, Config: settings}))
	return must(mutate.AppendLayers(image, append([]v1.Layer{stencilLayer(), files}, more...)...))
}

// serveImages returns the repository that has them by their tags, on loopback.
func serveImages(t *testing.T, images map[string]v1.Image) string {
	t.Helper()
	if !sandbox.Private() {
		t.Skip("images need user namespaces")
	}
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	repository := server.Listener.Addr().String() + "/stencil"
	for tag, image := range images {
		if err := remote.Write(must(name.NewTag(repository+":"+tag)), image); err != nil {
			t.Fatal(err)
		}
	}
	return repository
}

// asPlatformEngineer runs rollcheck with no source, no Go and no root.
func asPlatformEngineer(t *testing.T) func(args ...string) *exec.Cmd {
	home := must(os.MkdirTemp(stage, "home, of: "))
	if err := os.Chmod(home, 0o777); err != nil {
		t.Fatal(err)
	}
	return func(args ...string) *exec.Cmd {
		cmd := withoutRoot(rollcheck(t, args...))
		cmd.Dir, cmd.Env = filepath.Join(stage, "stencil.d"), []string{"HOME=" + home, "PATH=/usr/bin:/bin"}
		return cmd
	}
}

func TestAChartAndTwoImages(t *testing.T) {
	t.Parallel()
	unused := layerOf(map[string][]byte{"/README": nil})
	repository := serveImages(t, map[string]v1.Image{
		"v1": stencilImage("hello", "stencil"), "v1.1": stencilImage("hello", "stencil", unused), "v2": stencilImage("welcome", "stencil"),
	})
	here := asPlatformEngineer(t)
	upgrade := func(flags ...string) *exec.Cmd {
		return here(append([]string{"upgrade", "--install", "chart", "-f", "site.yaml", "--no-rollback", "--watch", "1h"}, flags...)...)
	}

	// The banner gets to the operator by way of an init container, and a hook installs the CRD.
	expect(t, upgrade("--from", "image:"+repository+":v1", "--to", "image:"+repository+":v2"), 1,
		"restart of v1 v1 → v2", "Site default/shop 0 of 2 2 of 2", "hello → welcome", "on a clock that skips")

	// The chart's Deployment names the image.
	expect(t, upgrade("--from-helm-set", "image="+repository+":v1", "--to-helm-set", "image="+repository+":v1.1"), 0,
		"Site default/shop 0 of 2 0 of 2", "new is image:"+repository+":v1.1")

	// Pods see the real tag.
	expect(t, upgrade("--from", "image:"+repository+":v1", "--to", "image:"+repository+":v1.1", "--helm-set", "sidecar=true"), 1,
		repository+":v1 → "+repository+":v1.1")

	expect(t, upgrade("--helm-set", "image="+repository+":v1", "--to-helm-set", "imag="+repository+":v2"), 2, "the same image")
	expect(t, upgrade("--from", "image:"+repository+":v1", "--to", "image:"+repository+":v2", "--to-helm-set", "crd=absent.yaml"), 2,
		"the Job define-", "open absent.yaml: no such file")
}

// The script is the entry point of the operator and of its init container.
func TestAnImageWithAnInterpreter(t *testing.T) {
	t.Parallel()
	script := "#!/bin/sh\ntest -e /app/written -o -e '" + stage + "' && exit 9\necho > /app/written\nexec stencil \"$@\"\n"
	image := stencilImage("hello", "./start", programLayer("/bin/sh", "/bin/sh"), layerOf(map[string][]byte{"/app/start": []byte(script)}))
	repository := serveImages(t, map[string]v1.Image{"v1": image})
	scenario := write(t, filepath.Join(stage, "stencil.d", "scale.yaml"), `
version: 1
steps:
- release: any
- apply: site.yaml
- expect: {ready: 2}
- operator: restart
- patch: {object: Site/shop, merge: {spec: {replicas: 3}}}
- expect: {ready: 3, disrupted: 0}
`)
	expect(t, asPlatformEngineer(t)("run", scenario, "--operator", "image:"+repository+":v1", "--install", "chart", "--check", "crash"), 0, "wall clock")
}

func TestAProgramIsGivenItsImagesFiles(t *testing.T) {
	t.Parallel()
	if !sandbox.Private() {
		t.Skip("files need user namespaces")
	}
	dir := t.TempDir()
	write(t, filepath.Join(dir, "banner.txt"), "welcome")
	settings := write(t, filepath.Join(dir, "rollcheck.yaml"), "version: 1\nfiles: {assets/banner: banner.txt, /usr/share/stencil/self: '{program}'}")
	const script = `sh -c 'cat assets/banner; cmp /bin/sh /usr/share/stencil/self && echo ", itself"'`
	expect(t, rollcheck(t, "save", filepath.Join(dir, "state.yaml"), "--config", settings, "--operator", script, "-f", "samples"), 2, "welcome, itself")
	if _, err := os.Stat(filepath.Join(stage, "assets")); !errors.Is(err, os.ErrNotExist) {
		t.Error("the folder that it ran in was changed: ", err)
	}
}
