package timeskip

import (
	"os/exec"
	"testing"
)

// A process's threads end one by one, so a look may lose its list of them while the process
// is still there, and the next find nothing at all.
func TestAProcessThatEndsBetweenTwoLooksIsNotAsleep(t *testing.T) {
	cmd := exec.Command("sleep", "1000")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	process, err := trace(cmd.Process.Pid)
	_ = cmd.Process.Kill()
	_ = cmd.Wait() // It says that it was killed.
	if err != nil {
		t.Skipf("this kernel does not show what a process waits for: %v", err)
	}
	defer process.close()

	process.closeThreads()
	if seen := process.look(); seen.activity != ended {
		t.Errorf("its activity is %d, want %d", seen.activity, ended)
	}
}
