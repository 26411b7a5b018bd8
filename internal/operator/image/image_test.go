package image

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// archive takes "FILE=TEXT", "FOLDER/", "LINK->TARGET" and "HARDLINK=>FILE".
func archive(entries ...string) []byte {
	var data bytes.Buffer
	w := tar.NewWriter(&data)
	for _, entry := range entries {
		name, text, _ := strings.Cut(entry, "=")
		header := &tar.Header{Name: name, Size: int64(len(text)), Mode: 0o4500}
		if link, target, found := strings.Cut(entry, "->"); found {
			header, text = &tar.Header{Name: link, Linkname: target, Typeflag: tar.TypeSymlink}, ""
		}
		if link, target, found := strings.Cut(entry, "=>"); found {
			header, text = &tar.Header{Name: link, Linkname: target, Typeflag: tar.TypeLink}, ""
		}
		must(0, w.WriteHeader(header))
		must(io.WriteString(w, text))
	}
	must(0, w.Close())
	return data.Bytes()
}

func listing(root string) string {
	var entries []string
	must(0, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if target, notLink := os.Readlink(filepath.Join(root, name)); notLink == nil {
			entries = append(entries, name+"->"+target)
		} else if !entry.IsDir() {
			entries = append(entries, name+"="+string(must(os.ReadFile(filepath.Join(root, name)))))
		}
		return err
	}))
	return strings.Join(entries, " ")
}

func TestLayersAreLaidOverEachOther(t *testing.T) {
	// Each has its layers, with a bar between them. Nothing may reach the folder above.
	for layers, want := range map[string]string{
		"a=1 b=1 | a=2":                             "root/a=2 root/b=1",
		"a/b=1 c=1 | a=2 c/ c/d=2":                  "root/a=2 root/c/d=2",
		"a/b=1 c=1 | .wh.a=":                        "root/c=1",
		"a/b=1 a/c/d=1 | a/c/e=2 a/.wh..wh..opq=":   "root/a/c/e=2",
		"usr/lib/ lib->/usr/lib | lib/a=1":          "root/lib->/usr/lib root/usr/lib/a=1",
		"a=1 b=>/a | a=2":                           "root/a=2 root/b=1",
		"../a=1 /b=1":                               "root/a=1 root/b=1",
		"up->.. up/a=1":                             "root/a=1 root/up->..",
		"a->../outside | a=1":                       "root/a=1",
		"up->.. | up/.wh.outside= up/.wh..wh..opq=": "",
		"a=>../outside":                             "error: no such file",
		"a/b=1 | a/.wh...=":                         "error: it removes no file",
	} {
		above := t.TempDir()
		must(0, os.WriteFile(filepath.Join(above, "outside"), []byte("kept"), 0o600))
		files := must(newFileSystem(filepath.Join(above, "root")))
		var err error
		for layer := range strings.SplitSeq(layers, "|") {
			err = errors.Join(err, files.apply(t.Context(), bytes.NewReader(archive(strings.Fields(layer)...))))
		}
		must(0, files.Close())
		got, untouched := strings.CutPrefix(listing(above), "outside=kept")
		failure, fails := strings.CutPrefix(want, "error: ")
		switch {
		case !untouched || fails != (err != nil):
			t.Errorf("%s: got %q, %v", layers, got, err)
		case fails && !strings.Contains(err.Error(), failure), !fails && strings.TrimSpace(got) != want:
			t.Errorf("%s: got %q, %v; want %q", layers, got, err, want)
		}
	}
}

func TestAFileOverTheLimitIsNotBegun(t *testing.T) {
	var layer bytes.Buffer
	must(0, tar.NewWriter(&layer).WriteHeader(&tar.Header{Name: "large", Size: maxBytes - 1}))
	root := filepath.Join(t.TempDir(), "root")
	files := must(newFileSystem(root))
	defer files.Close()
	must(0, files.apply(t.Context(), bytes.NewReader(archive("small=12"))))
	if err := files.apply(t.Context(), &layer); !errors.Is(err, errTooLarge) || listing(root) != "small=12" {
		t.Errorf("got %v, and %s", err, listing(root))
	}
	if mode := must(files.Stat("small")).Mode(); mode != 0o700 {
		t.Errorf("a file of mode 4500 has %v", mode)
	}
}

func layerOf(entries ...string) v1.Layer {
	return must(tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive(entries...))), nil }))
}

var base = layerOf("base=shared")

func imageOf(architecture, version string) v1.Image {
	image := must(mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: architecture, Config: v1.Config{Entrypoint: []string{"/run"}}}))
	return must(mutate.AppendLayers(image, base, layerOf("version="+version)))
}

func indexOf(architectures ...string) v1.ImageIndex {
	var index v1.ImageIndex = empty.Index
	for _, architecture := range architectures {
		platform := &v1.Platform{OS: "linux", Architecture: architecture}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: imageOf(architecture, "1"), Descriptor: v1.Descriptor{Platform: platform}})
	}
	return index
}

func TestAnImageComesFromWhereverItIsKept(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	var baseDownloads atomic.Int32
	store := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, must(base.Digest()).Hex) {
			baseDownloads.Add(1)
		}
		store.ServeHTTP(w, r)
	}))
	defer server.Close()
	repository, dir := server.Listener.Addr().String()+"/op", t.TempDir()
	tag := func(tag string) name.Tag { return must(name.NewTag(repository + ":" + tag)) }
	first, second := imageOf(here.Architecture, "1"), imageOf(here.Architecture, "2")
	t.Chdir(dir)
	if err := errors.Join(
		remote.Write(tag("1"), first), remote.Write(tag("2"), second), remote.Write(tag("foreign"), imageOf("mips", "1")),
		remote.WriteIndex(tag("both"), indexOf("mips", here.Architecture)), remote.WriteIndex(tag("others"), indexOf("mips", "s390")),
		tarball.WriteToFile("saved.tar", tag("1"), first),
		tarball.MultiWriteToFile("two.tar", map[name.Tag]v1.Image{tag("1"): first, tag("2"): second}),
		must(layout.Write("folder", empty.Index)).AppendIndex(indexOf("mips", here.Architecture), layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": "v1"})),
		exec.Command("tar", "-cf", "oci.tar", "-C", "folder", ".").Run(),
		os.WriteFile("text.tar", []byte("no archive"), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	must(w.Write(must(os.ReadFile("saved.tar"))))
	must(0, errors.Join(w.Close(), os.WriteFile("saved.tgz", zipped.Bytes(), 0o600)))

	pulled := func(reference string) string {
		image, err := Pull(t.Context(), reference, dir, io.Discard)
		if err != nil {
			return err.Error()
		}
		return strings.Join([]string{image.Name + image.Tag, image.Entrypoint[0], listing(image.Root)}, " ")
	}
	const contents = " /run base=shared version=1"
	for reference, want := range map[string]string{
		repository + ":1":       repository + ":1" + contents,
		repository + ":both":    repository + ":both" + contents,
		"saved.tar":             repository + ":1" + contents,
		"./saved.tgz":           repository + ":1" + contents,
		"folder":                "v1" + contents,
		"oci.tar":               "v1" + contents,
		repository + ":foreign": "it is for linux/mips, and this machine runs linux/",
		repository + ":others":  "it is for linux/mips, linux/s390, and this machine",
		repository + ":3":       "has no 3 in op",
		repository + ":a b":     "write it as REGISTRY/NAME:TAG",
		"two.tar":               "it holds 2 images",
		"text.tar":              "it is not a whole archive",
		"absent.tar":            "no such file",
		"./folder/blobs":        "not an OCI layout",
	} {
		t.Setenv("ROLLCHECK_CACHE", t.TempDir())
		if got := pulled(reference); !strings.Contains(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", reference, got, want)
		}
	}

	baseDownloads.Store(0)
	t.Setenv("ROLLCHECK_CACHE", t.TempDir())
	if got := pulled(repository+":1") + pulled(repository+":2"); baseDownloads.Load() != 1 || !strings.HasSuffix(got, "base=shared version=2") {
		t.Errorf("the layer that two images share was downloaded %d times: %s", baseDownloads.Load(), got)
	}

	t.Setenv("ROLLCHECK_CACHE", t.TempDir())
	must(0, os.WriteFile(filepath.Join("folder/blobs/sha256", must(base.Digest()).Hex), archive("base=changed"), 0o600))
	if got := pulled("folder"); !strings.Contains(got, "layer 1: it is damaged") {
		t.Error("a layer that was changed gives: ", got)
	}
}
