package redact

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// value is one secret, and the forms in which to look for it.
type value struct {
	text string
	// encoded has its form under each of the encodings, once that was needed.
	encoded []string
	// anchor is its longest run of letters and digits, which no escaping changes.
	anchor  string
	escaped *regexp.Regexp
}

// encoding turns a value into one of the forms that programs give it.
type encoding func(string) string

func asItIs(text string) string { return text }

func quoted(text string) string { return strings.Trim(strconv.Quote(text), `"`) }

var encodings = slices.Concat(
	base64Forms(base64.StdEncoding), base64Forms(base64.URLEncoding),
	[]encoding{
		func(text string) string { return hex.EncodeToString([]byte(text)) },
		func(text string) string { return strings.ToUpper(hex.EncodeToString([]byte(text))) },
		// This is how Go's %v prints bytes.
		func(text string) string { return strings.Trim(fmt.Sprintf("%d", []byte(text)), "[]") },
	},
)

// base64Forms also covers a value within a longer text, such as "user:password". It may
// then start at any of three places in a block, and shares the characters at its ends.
func base64Forms(alphabet *base64.Encoding) []encoding {
	forms := []encoding{func(text string) string { return alphabet.EncodeToString([]byte(text)) }}
	for offset := range 3 {
		forms = append(forms, func(text string) string {
			all := alphabet.EncodeToString(append(make([]byte, offset), text...))
			return all[(8*offset+5)/6 : 8*(offset+len(text))/6]
		})
	}
	return forms
}

// replace takes the value out of a text. isName is asked only once it has been found.
func (v *value) replace(text string, with func(string, encoding) string, isName func(string) bool) string {
	if v.encoded == nil {
		for _, encode := range encodings {
			v.encoded = append(v.encoded, encode(v.text))
		}
		v.anchor = slices.MaxFunc(punctuation.Split(v.text, -1), func(a, b string) int { return len(a) - len(b) })
	}
	for i, form := range v.encoded {
		if len(form) > shortest && strings.Contains(text, form) {
			text = strings.ReplaceAll(text, form, with(v.text, encodings[i]))
		}
	}
	if !strings.Contains(text, v.anchor) {
		return text
	}
	// A regular expression cannot hold bytes that are not text, and a file's lines are
	// looked for one by one.
	const longestEscaped = 1000
	if !utf8.ValidString(v.text) || len(v.text) > longestEscaped {
		for _, encode := range []encoding{asItIs, url.QueryEscape, url.PathEscape, quoted} {
			text = strings.ReplaceAll(text, encode(v.text), with(v.text, encode))
		}
		return text
	}
	if v.escaped == nil {
		v.escaped = regexp.MustCompile(escapedPattern(v.text))
	}
	found := v.escaped.FindAllStringIndex(text, -1)
	named := len(found) > 0 && isName(v.text)
	for _, at := range slices.Backward(found) {
		before, after := text[:at[0]], text[at[1]:]
		if v.standsFor(before, after, named) {
			text = before + with(v.text, asItIs) + after
		}
	}
	return text
}

// escapedPattern matches a text with any of its characters escaped for a URL, for HTML,
// for YAML, or for JSON or Go any number of times.
func escapedPattern(text string) string {
	var pattern strings.Builder
	for _, r := range text {
		c := string(r)
		if !punctuation.MatchString(c) {
			pattern.WriteString(c)
			continue
		}
		var percent, unicode string
		for _, b := range []byte(c) {
			percent += fmt.Sprintf("%%(?:25)?%02x", b)
		}
		for _, unit := range utf16.Encode([]rune{r}) {
			unicode += fmt.Sprintf(`\\+u%04x`, unit)
		}
		forms := []string{"(?i:" + percent + ")", "(?i:" + unicode + ")"}
		if inGo := strconv.QuoteToASCII(c); inGo[1] == '\\' {
			forms = append(forms, `\\*`+regexp.QuoteMeta(inGo[1:len(inGo)-1]))
		}
		if other := otherSpellings[r]; other != "" {
			forms = append(forms, other)
		}
		fmt.Fprintf(&pattern, `(?:%s|\\*%s)`, strings.Join(forms, "|"), regexp.QuoteMeta(c))
	}
	return pattern.String()
}

var otherSpellings = map[rune]string{' ': `\+|%2[bB]`, '\'': `''|&#39;`, '"': `&#34;|&quot;`, '&': `&amp;`, '<': `&lt;`, '>': `&gt;`}

var (
	word, number = regexp.MustCompile(`^[a-z]{1,12}$`), regexp.MustCompile(`^\d+$`)
	// These end with a letter or a digit, but not with a part of a word: an escape, or
	// a short flag as in -pswordfish.
	endsWithSyntax = regexp.MustCompile(`(\\[a-z]|\\u[0-9a-fA-F]{4}|%[0-9a-fA-F]{2}|(^|[\s"'])-[a-zA-Z])$`)
	goesOnAsName   = regexp.MustCompile(`^[\w./-]`)
)

// standsFor tells whether a match between two texts is the secret, and not by chance
// a part of something that the report needs to show.
func (v *value) standsFor(before, after string, named bool) bool {
	if strings.HasSuffix(before, "(") && strings.HasPrefix("("+v.text+after, Mark) {
		return false
	}
	// A name such as rabbitmq is all over the report. It is hidden only where it is
	// given as a value: alone, after an equals sign, or as the password in a URL.
	if named {
		assigned := strings.HasSuffix(before, "=") && !goesOnAsName.MatchString(after)
		inURL := strings.HasSuffix(before, ":") && strings.HasPrefix(after, "@")
		return before+after == "" || assigned || inURL
	}
	// A plain word is not the secret within a longer word, nor a number within a longer one.
	const longestSyntax = 8
	for _, class := range []*regexp.Regexp{word, number} {
		if !class.MatchString(v.text) {
			continue
		}
		continues := before != "" && class.MatchString(before[len(before)-1:]) && !endsWithSyntax.MatchString(before[max(len(before)-longestSyntax, 0):])
		return !continues && !class.MatchString(after[:min(len(after), 1)])
	}
	return true
}
