// Package printable readies text for people. It spells out the characters that would
// command a terminal or reorder what is around them, and shortens what is too long.
package printable

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Text keeps line breaks and tabs.
func Text(text string) string { return escape(text, "\n\t") }

// Line keeps nothing that would end the line.
func Line(text string) string { return escape(text, "") }

func escape(text, keep string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) && !strings.ContainsRune(keep, r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Abridge shortens a text to about so many characters. It keeps both ends, and
// more of the last, since a log line or a wrapped error ends with its cause.
func Abridge(text string, length int) string {
	runes := []rune(text)
	if len(runes) <= length {
		return text
	}
	head := length / 4
	return string(runes[:head]) + " … " + string(runes[len(runes)-(length-head):])
}

// First writes out the first n items, and then says how many more there are.
func First[T any](items []T, n int, text func(T) string) (texts []string) {
	for _, item := range items[:min(len(items), n)] {
		texts = append(texts, text(item))
	}
	if len(items) > n {
		texts = append(texts, fmt.Sprint("and ", len(items)-n, " more"))
	}
	return texts
}

// Quoted readies a text that quotes a log or an error for a report, by shortening each
// of its lines. Take Secrets out first, since half of one would not be recognised.
func Quoted(text string) string {
	const longest = 800
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Abridge(line, longest)
	}
	return strings.Join(lines, "\n")
}
