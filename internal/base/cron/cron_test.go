package cron

import (
	"testing"
	"time"

	"github.com/rollcheck/rollcheck/internal/base/tree"
)

func TestOnlyAScheduleWithNoLullIsFrequent(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"*/1 * * * *":     time.Minute,
		"0,20,40 * * * *": 20 * time.Minute,
		"0 */5 * * * *":   5 * time.Minute,
		"@every 10m":      10 * time.Minute,
		"*/30 * * * *":    0,
		"* 3 * * *":       0,
		"@daily":          0,
		"0 0 30 2 *":      0,
		"often":           0,
		"TZ=UTC":          0,
	} {
		found, ok := Frequent(tree.Map{"spec": tree.Map{"backup": tree.Map{"schedule": text}}})
		if found.Period != want || ok != (want > 0) {
			t.Errorf("%q: got %v, %t; want %v", text, found.Period, ok, want)
		}
	}
}
