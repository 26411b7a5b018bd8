package timeskip

import (
	"debug/buildinfo"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// wallClockVariable, if set, keeps every command on the wall clock.
const wallClockVariable = "ROLLCHECK_WALL_CLOCK"

// Supports returns why an executable's clock cannot skip, as far as that shows before it
// is started. The kernel may yet refuse.
func Supports(executable string) error {
	if os.Getenv(wallClockVariable) != "" {
		return errors.New(wallClockVariable + " is set")
	}
	machine := machines[runtime.GOARCH]
	if runtime.GOOS != "linux" || machine == nil {
		return fmt.Errorf("it cannot skip on %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	name := filepath.Base(executable)
	if _, err := buildinfo.ReadFile(executable); err != nil {
		return fmt.Errorf("%s is not a Go program", name)
	}
	file, err := elf.Open(executable)
	if err != nil {
		return fmt.Errorf("%s is not a program for Linux", name)
	}
	defer file.Close()
	if file.Machine != machine.elf {
		return fmt.Errorf("%s is not built for %s", name, runtime.GOARCH)
	}
	return nil
}
