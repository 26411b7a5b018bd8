package strict

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
)

// longestDuration keeps virtual time far from overflow, and a run's length bounded.
const longestDuration = 366 * day

const day = 24 * time.Hour

var leadingDays = regexp.MustCompile(`^(\d{1,3})d`)

// Duration reads one as Go writes it, such as "1h30m". It may begin with whole days, as
// "90d" and "1d12h" do.
func Duration(text string) (time.Duration, error) {
	inHours := leadingDays.ReplaceAllStringFunc(text, func(days string) string {
		n, _ := strconv.Atoi(days[:len(days)-1]) // They are digits.
		return fmt.Sprint(24*n, "h")
	})
	d, err := time.ParseDuration(inHours)
	if err != nil || d < 0 || d > longestDuration {
		return 0, fmt.Errorf("expected a duration such as 30s, 5m or 90d, of at most a year, not %q", text)
	}
	return d, nil
}
