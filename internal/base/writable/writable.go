// Package writable finds, before a long run, that its outcome could not be saved.
package writable

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Check returns an error unless a file can be written whole: to a new one beside it, which
// then takes its place. It leaves the file as it is.
func Check(file string) error {
	folder := filepath.Dir(file)
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return fmt.Errorf("%s needs the folder %s", file, folder)
	}
	info, err := os.Lstat(file)
	if err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is a folder, a link or a device, and cannot be replaced; name a plain file", file)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	trial, err := os.CreateTemp(folder, ".rollcheck-")
	if err != nil {
		return fmt.Errorf("%s cannot be written: %w", file, errors.Unwrap(err))
	}
	return errors.Join(trial.Close(), os.Remove(trial.Name()))
}
