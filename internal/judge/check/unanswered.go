package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rollcheck/rollcheck/internal/history"
)

// This file words what silence.go finds.

// explainCalls says why some calls left an object not tested. They all got a reply, or none did.
func (j *judge) explainCalls(calls []podCall) (why, remedy string) {
	if calls[0].Outcome == history.Answered {
		return j.explainReplies(calls)
	}
	return j.explainSilence(calls)
}

// explainSilence says what went unanswered, and gives the rule that would answer it.
func (j *judge) explainSilence(calls []podCall) (why, remedy string) {
	var execs, replies, parts []string
	for _, c := range calls {
		if c.Outcome == history.Unrouted {
			return "the operator's connections could not be led to its pods",
				"run it where it has a private sandbox, or in process give its client sim.Dialer; docs/pods.md says how"
		}
		switch _, path, _ := strings.Cut(c.Request, " "); {
		case c.Command != nil:
			execs = appendNew(execs, fmt.Sprintf("{match: %q, stdout: ok}", j.commonPart(c)))
		case c.Request == history.ReadLog:
			parts = appendNew(parts, "log: ok")
		case path != "":
			replies = appendNew(replies, fmt.Sprintf("{port: %d, path: %q, body: ok}", c.Port, path))
		default:
			replies = appendNew(replies, fmt.Sprintf("{port: %d, body: ok}", c.Port))
		}
	}
	for field, items := range map[string][]string{"exec": execs, "http": replies} {
		if len(items) > 0 {
			slices.Sort(items)
			parts = append(parts, field+": ["+strings.Join(items, ", ")+"]")
		}
	}
	slices.Sort(parts)
	why = "the operator got no answer from its pods to " + strings.Join(j.questions(calls), ", or to ")
	remedy = "add this to rollcheck.yaml or the scenario, with what a real pod replies"
	if len(replies) > 0 {
		remedy += "; add tls: true for HTTPS, or use a command for another protocol"
	}
	return why, remedy + " (docs/pods.md):\n    pods: [{" + strings.Join(parts, ", ") + "}]"
}

// questions returns what some calls asked, sorted, and each once.
func (j *judge) questions(calls []podCall) (all []string) {
	for _, c := range calls {
		all = appendNew(all, j.question(c))
	}
	slices.Sort(all)
	return all
}

// question is the same for each pod that is asked it.
func (j *judge) question(c podCall) string {
	if c.Command != nil {
		return "exec " + j.commonPart(c)
	}
	return c.Question()
}

// commonPart returns the first words of a command, up to any that names the pod or has a Secret's value.
func (j *judge) commonPart(c podCall) string {
	const mostWords = 5
	text := strings.Join(c.Command, " ")
	line, _, _ := strings.Cut(text, "\n")
	words := strings.Split(line, " ")
	end := slices.IndexFunc(words, func(word string) bool {
		return strings.Contains(word, c.root.Name) || j.Hide != nil && j.Hide(word) != word
	})
	if end < 1 {
		end = len(words)
	}
	return strings.TrimSpace(strings.Join(words[:min(end, mostWords)], " "))
}

// assumptions lists the calls that succeeded though no rule says so.
func (j *judge) assumptions() []string {
	const mostShown = 5
	var questions []string
	for _, c := range j.calls() {
		if c.Outcome == history.Assumed {
			questions = appendNew(questions, j.question(c))
		}
	}
	if len(questions) == 0 {
		return nil
	}
	if more := len(questions) - mostShown; more > 0 {
		questions = append(questions[:mostShown], fmt.Sprint("and ", more, " more"))
	}
	return []string{"assumed to succeed, with no output: " + strings.Join(questions, "; ")}
}
