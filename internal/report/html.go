package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/rollcheck/rollcheck/internal/base/printable"
)

//go:embed page.html
var pageText string

var page = template.Must(template.New("page").Funcs(template.FuncMap{
	"place": func(s Span) template.CSS {
		return template.CSS(fmt.Sprintf("left:%.3f%%;width:%.3f%%;%s", s.Left, s.Width, colour(s.Colour)))
	},
	"colour": colour,
	"widths": func(c *Chart) template.CSS {
		return template.CSS(fmt.Sprintf("--names:%dch;--track:%dch", c.NameWidth, c.TrackWidth))
	},
	"some": func(names []string) string {
		const shown = 24
		return strings.Join(printable.First(names, shown, strings.Clone), ", ")
	},
}).Parse(pageText))

// palette is Okabe and Ito's, which people with colour blindness can tell apart.
var palette = []string{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"}

func colour(i int) template.CSS { return template.CSS("--colour:" + palette[i%len(palette)]) }

// html spells out control characters, of which the page has none of its own.
func (r *Report) html(w io.Writer) error {
	var text strings.Builder
	if err := page.Execute(&text, r); err != nil {
		return err
	}
	_, err := io.WriteString(w, printable.Text(text.String()))
	return err
}
