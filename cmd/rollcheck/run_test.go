package main

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func command(t *testing.T, line string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	status = execute(t.Context(), strings.Fields(line), &out, &errs)
	return status, out.String(), errs.String()
}

func TestExitStatus(t *testing.T) {
	for line, want := range map[string]struct {
		status int
		text   string
	}{
		"run ignores-mounts --seeds 3 --faults":                           {0, "3 seeds"},
		"run ignores-mounts --flaw ignores-mounts":                        {1, "missed-rollout"},
		"run testdata/no-pods.yaml":                                       {2, "no pod was created"},
		"run testdata/no-pods.yaml deep-derivative --flaw ignores-mounts": {1, "1 with findings, 1 inconclusive"},
		"run ignores-mount":                                               {2, `did you mean "ignores-mounts"?`},
		"run absent.yaml":                                                 {2, "absent.yaml: no such file"},
		"run --flaw nonsense":                                             {2, "deep-equal"},
		"run --check crush":                                               {2, `did you mean "crash"?`},
		"run --faults":                                                    {2, "seed 0 injects no faults"},
		"run --seeds 0":                                                   {2, "1 or more"},
		"run --output xml":                                                {2, "choose from json, text"},
		"walk":                                                            {2, "unknown command"},
	} {
		if status, stdout, stderr := command(t, line); status != want.status || !strings.Contains(stdout+stderr, want.text) {
			t.Errorf("%s: want status %d and %q, got %d:\n%s%s", line, want.status, want.text, status, stdout, stderr)
		}
	}
}

func TestJSONIsOneObjectAndItsRerunRepeatsIt(t *testing.T) {
	type output struct {
		Verdict, Error string
		Runs           int
		Findings       []struct{ Check, Rerun string }
		Scenarios      []struct{ Hash string }
	}
	decode := func(line string) (o output) {
		_, stdout, _ := command(t, line+" --output json")
		if err := json.Unmarshal([]byte(stdout), &o); err != nil {
			t.Fatalf("%s: %v\n%s", line, err, stdout)
		}
		return o
	}
	first := decode("run ignores-mounts --flaw ignores-mounts --seed 5 --seeds 9 --faults")
	if first.Verdict != "findings" || first.Runs != 1 || first.Findings[0].Check != "missed-rollout" {
		t.Fatalf("got %+v", first)
	}
	if again := decode(strings.TrimPrefix(first.Findings[0].Rerun, "rollcheck ")); again.Scenarios[0] != first.Scenarios[0] {
		t.Errorf("%s gave another history", first.Findings[0].Rerun)
	}
	if bad := decode("run absent.yaml"); bad.Verdict != "inconclusive" || bad.Error == "" || bad.Findings == nil {
		t.Errorf("bad input gave %+v", bad)
	}
}
