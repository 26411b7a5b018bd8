package engine

import (
	"strings"
	"unicode"

	"github.com/rollcheck/rollcheck/internal/scenario/accepted"
)

// Accept sets aside the findings that a file accepts. With record, it first adds the rest
// to the file.
func (r *Result) Accept(file *accepted.File, record bool) {
	if record {
		file.Record(r.Findings, r.versions)
	}
	r.Findings, r.Accepted = file.Sift(r.Findings)
	r.decide()
}

// versionsOf returns the texts by which a release's version may show in a pod.
func versionsOf(b *built) []string {
	versions := []string{b.version}
	lastPart := b.Image[strings.LastIndex(b.Image, "/")+1:]
	if _, tagOrDigest, ok := strings.Cut(lastPart, ":"); ok {
		versions = append(versions, tagOrDigest)
	}
	if strings.ContainsFunc(b.Release, unicode.IsDigit) {
		versions = append(versions, b.Release)
	}
	return versions
}
