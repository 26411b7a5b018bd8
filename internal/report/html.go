package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"
)

//go:embed page.html
var pageText string

var page = template.Must(template.New("page").Funcs(template.FuncMap{
	"join": strings.Join,
	"place": func(s Span) template.CSS {
		return template.CSS(fmt.Sprintf("left:%.3f%%;width:%.3f%%;%s", s.Left, s.Width, colour(s.Colour)))
	},
	"colour": colour,
}).Parse(pageText))

// palette is Okabe and Ito's, which people with colour blindness can tell apart.
var palette = []string{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"}

func colour(i int) template.CSS { return template.CSS("--colour:" + palette[i%len(palette)]) }

func (r *Report) html(w io.Writer) error { return page.Execute(w, r) }
