// Package cron finds the schedules by which an object asks for work again and again.
package cron

import (
	"regexp"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/rollcheck/rollcheck/internal/base/tree"
)

// longestFrequent is the lull by which a cluster is seen to have settled. A schedule that
// leaves none so long keeps it busy for ever.
const longestFrequent = 20 * time.Minute

var (
	scheduleField = regexp.MustCompile(`(?i)schedule|cron`)
	// Some operators take a first field for seconds, which a CronJob does not.
	parser = cron.NewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)
)

// Schedule is a cron expression, and the time from one of its firings to the next.
type Schedule struct {
	Text   string
	Period time.Duration
}

// Frequent returns a schedule in an object's spec that never lets a cluster settle.
func Frequent(object tree.Map) (found Schedule, ok bool) {
	tree.Walk(object["spec"], func(path tree.Path, value any) bool {
		text := tree.As[string](value)
		// The parser panics on a time zone with nothing after it.
		if !strings.Contains(text, " ") || !scheduleField.MatchString(path.Last()) {
			return true
		}
		if period := longestGap(text); period > 0 && period <= longestFrequent {
			found, ok = Schedule{text, period}, true
		}
		return true
	})
	return found, ok
}

// longestGap looks at a day's firings. It returns zero for a text that is no schedule.
func longestGap(text string) (longest time.Duration) {
	schedule, err := parser.Parse(text)
	if err != nil {
		return 0
	}
	first := schedule.Next(time.Unix(0, 0).UTC())
	for at := first; !at.IsZero() && at.Sub(first) < 24*time.Hour; {
		next := schedule.Next(at)
		longest, at = max(longest, next.Sub(at)), next
	}
	return longest
}
