package commands

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"
)

// clocks are the settings for each clock that a command can be on.
var clocks = map[string]string{"skipping": "ROLLCHECK_WALL_CLOCK=", "wall": "ROLLCHECK_WALL_CLOCK=1"}

func with(setting string, cmd *exec.Cmd) *exec.Cmd {
	cmd.Env = append(cmd.Env, setting)
	return cmd
}

func needsSkipping(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the clock does not skip here")
	}
}

func duration(t *testing.T, text string) time.Duration {
	t.Helper()
	d, err := time.ParseDuration(text)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestTheClockSkipsNoTimerAndNoRequest(t *testing.T) {
	t.Parallel()
	needsSkipping(t)
	scenario := filepath.Join(stage, "a-day.yaml")
	write(t, scenario, "{version: 1, steps: [{release: any, settle: false}, {advance: 1d}]}")
	for name, setting := range sandboxes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// With no pods it is inconclusive.
			printed := expect(t, withoutRoot(with(setting, rollcheck(t, "run", scenario, "--operator", "./stopwatch", "--log"))), 2, "on a clock that skips")
			lines := regexp.MustCompile(`request (\S+) timer (\S+) took (\S+)`).FindAllStringSubmatch(printed, -1)
			if len(lines) != 5 {
				t.Fatalf("want five timers in: %s", printed)
			}
			for _, line := range lines {
				request, timer, took := duration(t, line[1]), duration(t, line[2]), duration(t, line[3])
				allowed := 2 * time.Millisecond
				if timer > 10*time.Second {
					allowed = timer / 10
				}
				if request > 10*time.Microsecond || took < timer || took > timer+allowed {
					t.Error(line[0])
				}
			}
		})
	}
}

func TestTheClockSkipsNoRequestThatItsClientHoldsBack(t *testing.T) {
	t.Parallel()
	needsSkipping(t)
	scenario := write(t, filepath.Join(t.TempDir(), "an-hour.yaml"), "{version: 1, steps: [{release: any, settle: false}, {advance: 1h}]}")
	printed := expect(t, rollcheck(t, "run", scenario, "--operator", "RESYNC=on ./stopwatch", "--log"), 2, "on a clock that skips")
	resyncs := regexp.MustCompile(`resync took (\S+)`).FindAllStringSubmatch(printed, -1)
	if len(resyncs) < 10 {
		t.Fatalf("want at least ten resyncs in: %s", printed)
	}
	for _, resync := range resyncs {
		// The limiter holds back ten requests, for a fifth of a second each.
		if duration(t, resync[1]) > 2100*time.Millisecond {
			t.Error(resync[0])
		}
	}
}

func TestAnUpgradeFindsARestartThatComesLate(t *testing.T) {
	t.Parallel()
	needsSkipping(t)
	for _, after := range []time.Duration{10 * time.Second, 30 * time.Minute, 11 * time.Hour} {
		t.Run(after.String(), func(t *testing.T) {
			t.Parallel()
			late := fmt.Sprint("FLAW=late-restart SYNC=", after, " ../store")
			printed := expect(t, onStore(t, "upgrade", "--from", "../store", "--to", late, "-f", "samples/shop.yaml", "--no-rollback"), 1,
				"Store default/shop 0 of 6 4 of 6", "spurious-rollout")
			when := regexp.MustCompile(`after step 4, release new when (\S+) later`).FindStringSubmatch(printed)
			if when == nil || duration(t, when[1]) < after || duration(t, when[1]) > 2*after {
				t.Errorf("want the time of the restart in: %s", printed)
			}
		})
	}
}

func TestAShorterWatchEndsBeforeTheRestart(t *testing.T) {
	t.Parallel()
	needsSkipping(t)
	cmd := onStore(t, "upgrade", "--from", "../store", "--to", "FLAW=late-restart SYNC=11h ../store", "-f", "samples/shop.yaml", "--no-rollback", "--watch", "2h")
	expect(t, cmd, 0, "Store default/shop 0 of 6 0 of 6")
}

func TestATimerOfBothReleasesIsNotTheUpgradesDoing(t *testing.T) {
	t.Parallel()
	needsSkipping(t)
	const timed = "GATEWAY=off FLAW=timer-restart ../store"
	upgrade := func(from string) *exec.Cmd {
		return onStore(t, "upgrade", "--from", from, "--to", timed, "-f", "samples/shop.yaml", "--no-rollback", "--watch", "2h")
	}
	expect(t, upgrade(timed), 0, "old does this without any upgrade")
	if printed := expect(t, upgrade("GATEWAY=off ../store"), 1); strings.Count(printed, "spurious-rollout:") != 1 {
		t.Errorf("want one finding for all its restarts in: %s", printed)
	}
}

func TestAnOperatorThatTakesItsTimeIsWaitedFor(t *testing.T) {
	t.Parallel()
	for clock, setting := range clocks {
		for name, c := range map[string]struct {
			args   []string
			status int
			says   string
		}{
			"a slow reconcile": {[]string{"scenarios/switch.yaml", "--release", "old=../store", "--release", "new=FLAW=slow-reconcile ../store"}, 1, "spurious-rollout"},
			"a requeue":        {[]string{"scenarios/new-image.yaml", "--operator", "STYLE=defer ../store"}, 0, "4 disruptions"},
			"a back-off":       {[]string{"scenarios/resyncs.yaml", "--operator", "../store"}, 0, "4 disruptions"},
		} {
			t.Run(clock+"/"+name, func(t *testing.T) {
				t.Parallel()
				expect(t, with(setting, onStore(t, append([]string{"run"}, c.args...)...)), c.status, c.says)
			})
		}
	}
}

func TestAPollIsWaitedFor(t *testing.T) {
	t.Parallel()
	needsSkipping(t)
	expect(t, onStore(t, "run", "scenarios/poll.yaml", "--operator", "STYLE=poll SYNC=5m ../store"), 0, "4 disruptions")
	expect(t, onStore(t, "run", "scenarios/poll.yaml", "--operator", "STYLE=poll SYNC=100h ../store"), 1, "missed-rollout")
}

func TestTheWallClockIsNeverSilent(t *testing.T) {
	t.Parallel()
	needsSkipping(t)
	wrapped := onStore(t, "run", "scenarios/endpoints.yaml", "--operator", "sh -c ../store")
	expect(t, wrapped, 0, "(on the wall clock, watched current for ", "no long timer fired: sh is not a Go program")

	launched := onStore(t, "run", "scenarios/endpoints.yaml", "--operator", "../stopwatch ../store")
	expect(t, launched, 0, "starting over on the wall clock", "no long timer fired: it started another program in its own place")

	scenario := write(t, filepath.Join(t.TempDir(), "long.yaml"), "{version: 1, steps: [{release: any, settle: false}, {advance: 90d}]}")
	expect(t, with(clocks["wall"], onStore(t, "run", scenario, "--operator", "../store")), 2, "2160h0m0s is too long to wait")
}

func TestASearchEndsOnTime(t *testing.T) {
	t.Parallel()
	// A run that is under way when the time is up would take an hour.
	cmd := onStore(t, "fuzz", "--operator", "../store", "-f", "samples/shop.yaml", "--duration", "3s", "--quiet-period", "1h", "--dir", t.TempDir())
	expect(t, with(clocks["wall"], cmd), 2, "3s is over")
}

func TestTwinsAreKeptForTheSameProgramAlone(t *testing.T) {
	t.Parallel()
	needsSkipping(t)
	cache := t.TempDir()
	// files returns when each twin was written.
	files := func(operator string, status int) map[string]time.Time {
		expect(t, with("ROLLCHECK_CACHE="+cache, onStore(t, "run", "scenarios/whole-spec-hash.yaml", "--operator", operator)), status)
		paths, _ := filepath.Glob(filepath.Join(cache, "twins", "*"))
		written := map[string]time.Time{}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			file, statErr := os.Stat(path)
			if err != nil || statErr != nil || strings.Contains(string(text), "Zmlyc3Qta2V5") || strings.Contains(string(text), "shop") {
				t.Fatalf("%s is missing or is not sealed: %v, %v", path, err, statErr)
			}
			written[path] = file.ModTime()
		}
		return written
	}
	first := files("../store", 0)
	if again := files("../store", 0); len(first) == 0 || !maps.Equal(first, again) {
		t.Errorf("the twins were not used again: %v, then %v", first, again)
	}
	for path := range first {
		write(t, path, "damaged")
	}
	files("../store", 0)
	if flawed := files("FLAW=whole-spec-hash ../store", 1); len(flawed) != 2*len(first) {
		t.Errorf("another command has %d twins of its own, not %d", len(flawed)-len(first), len(first))
	}
}
