package controlplane

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
)

//go:embed fetch-programs.sh
var fetchScript []byte

// Programs returns folder/VERSION/bin, which it first fills if it is not there.
func Programs(ctx context.Context, folder, version string, progress io.Writer) (bin string, err error) {
	fetch := exec.CommandContext(ctx, "sh", "-s", folder, version)
	fetch.Stdin, fetch.Stderr = bytes.NewReader(fetchScript), progress
	if err := fetch.Run(); err != nil {
		return "", fmt.Errorf("there are no programs of Kubernetes %s in %s, and fetching them failed: %w", version, folder, err)
	}
	return filepath.Join(folder, version, "bin"), nil
}
