package commands

import (
	"bufio"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/onsi/gomega"
)

func TestWhatIsNoOperatorIsInconclusive(t *testing.T) {
	t.Parallel()
	crds := "config/v3/reference.rollcheck.dev_groupsets.yaml"
	watches := write(t, filepath.Join(t.TempDir(), "other.yaml"), "{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}")
	for name, c := range map[string]struct {
		to, sample string
		says       []string
	}{
		"sleeps":      {"sleep 1000", "samples", []string{"it has made no request to the cluster", "likely fix"}},
		"exits":       {"sh -c 'echo no licence; exit 3'", "samples", []string{"exit status 3", "its log ends: no licence"}},
		"panics":      {"sh -c 'echo panic: no region; exit 2'", "samples", []string{"its log ends: panic: no region"}},
		"wrong flag":  {"./groupset-operator --fast", "samples", []string{"flag provided but not defined", "--deployment none"}},
		"wrong path":  {"./groupset-operatr", "samples", []string{"there is no such file as ./groupset-operatr"}},
		"has no pods": {"./groupset-operator", watches, []string{"no pod was created"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := rollcheck(t, "upgrade", "--from", "./groupset-operator", "--to", c.to, "--install", crds, "-f", c.sample,
				"--quiet-period", "300ms", "--check", "spurious-rollout,crash")
			expect(t, cmd, 2, append(c.says, "inconclusive")...)
		})
	}
}

func TestTheOperatorGetsNoCredentials(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	kubeconfig := write(t, filepath.Join(home, ".kube", "config"), "token: the-users-own")
	script := `sh -c 'env | grep -v PATH=; cat $KUBECONFIG ~/.kube/config | grep token; echo $GIVEN'`
	for name, setting := range sandboxes {
		t.Run(name, func(t *testing.T) {
			cmd := rollcheck(t, "upgrade", "--from", "GIVEN=by-the-command "+script, "--to", "true", "-f", "samples", "--log")
			cmd.Env = append(cmd.Env, setting, "HOME="+home, "KUBECONFIG="+kubeconfig, "AWS_SECRET_ACCESS_KEY=the-users-own")
			if printed := expect(t, cmd, 2, "token:", ": by-the-command", "KUBERNETES_SERVICE_HOST=127.0.0.1"); strings.Contains(printed, "the-users-own") {
				t.Error(printed)
			}
		})
	}
}

func TestNothingOutlivesARun(t *testing.T) {
	t.Parallel()
	for name, setting := range sandboxes {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
			t.Run(name+" "+signal.String(), func(t *testing.T) {
				mark := rand.Text()
				script := write(t, filepath.Join(t.TempDir(), mark), `#!/bin/sh
trap '' TERM INT
[ "$1" ] || "$0" child &
[ "$1" ] && echo "files in $(dirname "$KUBECONFIG")"
while :; do sleep 1; done
`)
				cmd := rollcheck(t, "upgrade", "--from", script, "--to", "true", "-f", "samples", "--log")
				cmd.Env = append(cmd.Env, setting)
				g := gomega.NewWithT(t)
				log, err := cmd.StderrPipe()
				g.Expect(err).NotTo(gomega.HaveOccurred())
				g.Expect(cmd.Start()).To(gomega.Succeed())
				folder := ""
				for lines := bufio.NewScanner(log); folder == "" && lines.Scan(); {
					_, folder, _ = strings.Cut(lines.Text(), "files in ")
				}
				processes := func() string {
					list, err := exec.Command("ps", "-A", "-ww", "-o", "args").Output()
					g.Expect(err).NotTo(gomega.HaveOccurred())
					return string(list)
				}
				g.Expect(folder).To(gomega.BeADirectory())
				g.Expect(processes()).To(gomega.ContainSubstring(mark + " child"))

				g.Expect(cmd.Process.Signal(signal)).To(gomega.Succeed())
				g.Expect(cmd.Wait()).NotTo(gomega.Succeed())
				g.Eventually(processes, time.Minute).ShouldNot(gomega.ContainSubstring(mark))
				g.Eventually(func() error { _, err := os.Stat(folder); return err }, time.Minute).Should(gomega.MatchError(os.ErrNotExist))
			})
		}
	}
}
