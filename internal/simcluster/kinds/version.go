package kinds

import (
	"fmt"
	"strconv"
	"strings"
)

// Version is a Kubernetes version, 1.Minor.Patch.
type Version struct{ Minor, Patch int }

// DefaultVersion is the newest version that is checked against real programs.
var DefaultVersion = Version{34, 3}

const oldestMinor, newestMinor = 29, 37

// newestPatch is what a bare minor version means: the patch that the
// conformance suite runs, or else the one whose sources were read.
var newestPatch = map[int]int{29: 4, 30: 3, 31: 4, 32: 3, 33: 4, 34: 3, 35: 0, 36: 0, 37: 2}

// ParseVersion reads "1.33", "1.33.4" or "v1.33.4".
func ParseVersion(s string) (Version, error) {
	rest, ok := strings.CutPrefix(strings.TrimPrefix(s, "v"), "1.")
	minorText, patchText, hasPatch := strings.Cut(rest, ".")
	minor, err := strconv.ParseUint(minorText, 10, 16)
	patch := uint64(newestPatch[int(minor)])
	if err == nil && hasPatch {
		patch, err = strconv.ParseUint(patchText, 10, 16)
	}
	if !ok || err != nil {
		return Version{}, fmt.Errorf("%q is not a Kubernetes version; write it like 1.33 or 1.33.4", s)
	}
	if minor < oldestMinor || minor > newestMinor {
		return Version{}, fmt.Errorf("Kubernetes %s is not modelled; choose a version from 1.%d to 1.%d", s, oldestMinor, newestMinor) //nolint:staticcheck // A proper noun.
	}
	return Version{int(minor), int(patch)}, nil
}

// String gives "1.34.3".
func (v Version) String() string { return fmt.Sprintf("1.%d.%d", v.Minor, v.Patch) }

// AtLeast tells whether v is 1.minor or newer.
func (v Version) AtLeast(minor int) bool { return v.Minor >= minor }
