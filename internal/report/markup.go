package report

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/rollcheck/rollcheck/internal/base/printable"
)

// markdown is text in GitHub's dialect. Whatever came from a user or an operator becomes
// markdown only through prose, code or block, which keep it text.
type markdown string

var (
	// CommonMark lets a backslash escape any ASCII punctuation. These have a meaning within a line.
	special = regexp.MustCompile("[\\\\`*_\\[\\]<>&|~$!]")
	// GitHub makes a mention, a link or a picture of such a word, escaped or not.
	active = regexp.MustCompile(`[@#]|://|www\.|:\w+:`)
	// listMarker would begin a list or a rule, at the start of a line.
	listMarker = regexp.MustCompile(`^(\d*)([-+=.)])`)
	backticks  = regexp.MustCompile("`+")
)

// prose keeps a text on one line, so that it can stand in a table's cell.
func prose(text string) markdown {
	var lines []string
	for line := range strings.Lines(text) {
		words := strings.Fields(printable.Text(line))
		for i, word := range words {
			if active.MatchString(word) {
				words[i] = string(code(word))
			} else {
				words[i] = special.ReplaceAllString(word, `\$0`)
			}
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return markdown(listMarker.ReplaceAllString(strings.Join(lines, "<br>"), `$1\$2`))
}

// code is for names, paths and values.
func code(text string) markdown {
	text = printable.Line(text)
	if text == "" || strings.Contains(text, "|") {
		// In a span, a bar needs an escape within a table and must have none outside.
		return markdown("<code>" + special.ReplaceAllString(text, `\$0`) + "</code>")
	}
	fence := fenceFor(text, 1)
	if strings.ContainsAny(text[:1]+text[len(text)-1:], "` ") {
		text = " " + text + " "
	}
	return markdown(fence + text + fence)
}

func block(text string) markdown {
	fence := fenceFor(text, 3)
	return markdown(fmt.Sprintf("%stext\n%s\n%s", fence, printable.Text(text), fence))
}

// fenceFor returns backticks that the text cannot close.
func fenceFor(text string, length int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		length = max(length, len(run)+1)
	}
	return strings.Repeat("`", length)
}

func join(parts []markdown, between string) markdown {
	var b strings.Builder
	for i, part := range parts {
		if i > 0 {
			b.WriteString(between)
		}
		b.WriteString(string(part))
	}
	return markdown(b.String())
}

// first marks up so many items, and says how many more there are.
func first[T any](items []T, n int, markUp func(T) markdown) (parts []markdown) {
	for _, text := range printable.First(items, n, func(item T) string { return string(markUp(item)) }) {
		parts = append(parts, markdown(text))
	}
	return parts
}

func row(cells ...markdown) markdown { return "| " + join(cells, " | ") + " |" }

func table(headings []markdown, rows []markdown) markdown {
	rule := markdown(strings.Repeat("|---", len(headings)) + "|")
	return join(append([]markdown{row(headings...), rule}, rows...), "\n")
}

func list(items []markdown) markdown { return "- " + join(items, "\n- ") }

// folded is shown only when the reader opens it.
func folded(summary markdown, paragraphs ...markdown) markdown {
	return "<details><summary>" + summary + "</summary>\n\n" + join(paragraphs, "\n\n") + "\n\n</details>"
}
