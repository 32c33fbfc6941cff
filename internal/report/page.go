package report

import (
	"bytes"
	_ "embed"
	"html/template"
	"io"

	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/sys/machine"
)

// Page is a self-contained HTML report. Everything given to it is text, never markup.
type Page struct {
	Title, Lead string
	Caveats     []string
	Sections    []Section
}

// Section shows its parts in this order; any may be empty.
type Section struct {
	Heading string
	Lead    string
	Charts  []chart.Chart
	Table   [][]string // the first row is the header
	Text    []string
	Small   []string // definitions, which only the page has room for
}

//go:embed page.html
var layout string

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
	"version": machine.Version,
	"svg": func(c chart.Chart) (template.HTML, error) {
		svg, err := chart.Figure{c}.SVG() // it escapes its own text
		_, element, _ := bytes.Cut(svg, []byte("<svg"))
		return "<svg" + template.HTML(element), err
	},
}).Parse(layout))

// Encode writes the page.
func (p Page) Encode(w io.Writer) error { return pageTemplate.Execute(w, p) }
