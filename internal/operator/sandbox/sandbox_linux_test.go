package sandbox

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// kinds are the portable sandbox, and the private one where there can be one.
func kinds() map[string]bool {
	if namespacesWork() {
		return map[string]bool{"portable": false, "private": true}
	}
	return map[string]bool{"portable": false}
}

func start(t *testing.T, private bool) (*Sandbox, *bytes.Buffer) {
	t.Helper()
	var log bytes.Buffer
	s, err := open(&log, private)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s, &log
}

// The test binary is also a program with a path compiled into it.
const compiledIn = "/var/run/secrets/example.com/compiled-in"

func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] == "read" {
		data, err := os.ReadFile(filepath.Join(compiledIn, "token"))
		println(string(data), err == nil)
		return
	}
	m.Run()
}

func TestAProgramFindsItsMounts(t *testing.T) {
	for name, private := range kinds() {
		t.Run(name, func(t *testing.T) {
			s, log := start(t, private)
			volume := filepath.Join(s.Folder, "volume")
			if err := os.Mkdir(volume, 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(volume, "token"), []byte("mounted"), 0o600); err != nil {
				t.Fatal(err)
			}
			self, _ := os.Executable()
			ending := s.Run(Program{Args: []string{self, "read"}, Dir: "/", Mounts: map[string]string{compiledIn: volume}})
			if ending.Error() != "exit status 0" || !strings.HasPrefix(log.String(), "mounted true") {
				t.Errorf("%v: %s", ending, log)
			}
			for _, path := range []string{s.Folder, compiledIn} {
				if _, err := os.Stat(path); err == nil {
					t.Errorf("%s is left behind", path)
				}
			}
		})
	}
}

func TestADaemonEndsWithItsProgram(t *testing.T) {
	s, log := start(t, false)
	script := `setsid sh -c 'echo $$; exec sleep 1000 >&- 2>&-' | (head -1; echo > "$0") & read -r _ < "$0"`
	// The program exits once the daemon has spoken.
	pipe := filepath.Join(s.Folder, "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	ending := s.Run(Program{Args: []string{"/bin/sh", "-c", script, pipe}, Env: []string{"PATH=" + os.Getenv("PATH")}})
	pid, err := strconv.Atoi(strings.TrimSpace(log.String()))
	if err != nil {
		t.Fatalf("%v: %s", ending, log)
	}
	if syscall.Kill(pid, 0) == nil {
		t.Errorf("process %d is still running", pid)
	}
}

func TestOnlyAPrivateSandboxHidesFiles(t *testing.T) {
	key := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(key, []byte("hidden"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, private := range kinds() {
		for _, hidden := range []string{key, filepath.Dir(key)} {
			s, log := start(t, private)
			_ = s.Run(Program{Args: []string{"/bin/cat", key}, Dir: "/", Hidden: []string{hidden}})
			if seen := log.String() == "hidden"; seen == private {
				t.Errorf("%s, hiding %s: %s", name, hidden, log)
			}
		}
	}
}

// A private sandbox that is broken would go unnoticed, since the portable one takes its place.
func TestTheSandboxIsPrivateWhereTheSystemAllows(t *testing.T) {
	trial := exec.CommandContext(t.Context(), "unshare", "--map-root-user", "--net", "--uts", "--pid", "--fork", "--mount-proc", "true")
	if output, err := trial.CombinedOutput(); err != nil {
		t.Skipf("namespaces cannot be used here: %v: %s", err, output)
	}
	if !namespacesWork() {
		t.Fatal("the system allows namespaces, but the private sandbox does not work")
	}
	s, log := start(t, true)
	ending := s.Run(Program{Args: []string{"/bin/sh", "-c", "id -u; id -g"}, Dir: "/", Env: []string{"PATH=" + os.Getenv("PATH")}})
	if log.String() != "0\n0\n" {
		t.Errorf("the program is not root inside: %v: %s", ending, log)
	}
}
