// Package printable spells out the characters that would command a terminal, or
// reorder what is around them.
package printable

import (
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
