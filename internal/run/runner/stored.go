package runner

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/moby/sys/atomicwriter"

	"github.com/rollcheck/rollcheck/internal/judge/twin"
	"github.com/rollcheck/rollcheck/internal/operator/build"
)

// Twins of commands are kept on disk, beside the builds. A twin has the values of Secrets,
// so its file is sealed with a digest of all that decides it. Only somebody who has those
// values already can work that out.

// storedVersion is that of the files' format. It is part of each file's name and seal.
const storedVersion = 1

// storedFor is how long after it was made a twin is deleted.
const storedFor = 30 * 24 * time.Hour

// fileOf returns where a twin is kept, and what seals it.
func fileOf(key twinKey) (path string, seal cipher.AEAD, err error) {
	release, err := key.release.fingerprint()
	if err != nil {
		return "", nil, err
	}
	secret := sha256.Sum256(fmt.Append(nil, storedVersion, release, key.cluster, key.inputs, key.quiet, key.alike))
	if path, err = build.Cached("twins", string(secret[:])); err != nil {
		return "", nil, err
	}
	block, err := aes.NewCipher(secret[:])
	if err != nil {
		return "", nil, err
	}
	seal, err = cipher.NewGCMWithRandomNonce(block)
	return path, seal, err
}

func load(key twinKey) (*twin.Twin, error) {
	path, seal, err := fileOf(key)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if data, err = seal.Open(nil, nil, data, nil); err != nil {
		return nil, err
	}
	var made twin.Twin
	if err := json.Unmarshal(data, &made); err != nil {
		return nil, err
	}
	return &made, nil
}

func store(key twinKey, made *twin.Twin) error {
	path, seal, err := fileOf(key)
	if err != nil {
		return err
	}
	data, err := json.Marshal(made)
	if err != nil {
		return err
	}
	deleteOld(filepath.Dir(path))
	return atomicwriter.WriteFile(path, seal.Seal(nil, nil, data, nil), 0o600)
}

// deleteOld leaves what it cannot delete for another time.
func deleteOld(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if file, err := entry.Info(); err == nil && time.Since(file.ModTime()) > storedFor {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}
