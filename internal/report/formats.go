package report

// This file writes a comparison for a terminal, and for a paper: as LaTeX, CSV and PDF.

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/sys/table"
)

func (c *Comparison) String() string {
	page := c.Page()
	parts := []string{page.Lead}
	for _, s := range page.Sections {
		parts = append(parts, strings.TrimSpace(alignColumns(s.Table)), strings.Join(s.Text, "\n"))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

// WritePage writes the HTML page.
func (c *Comparison) WritePage(w io.Writer) error { return c.Page().Encode(w) }

// WritePDF writes the charts as one figure.
func (c *Comparison) WritePDF(w io.Writer) error {
	var figure chart.Figure
	for _, s := range c.Page().Sections {
		figure = append(figure, s.Charts...)
	}
	if len(figure) == 0 {
		return errors.New("there is no chart to draw, since the methods share no game with a human's score: write a table, or add --snapshots")
	}
	data, err := figure.PDF()
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

const latexStart = "% Tables from `breakout compare`. They need no package.\n"

// IsOurLaTeX reports whether a file starts as those of WriteLaTeX do.
func IsOurLaTeX(start []byte) bool { return bytes.HasPrefix(start, []byte(latexStart)) }

var latexSymbols = map[rune]string{
	'\\': `\textbackslash{}`, '~': `\textasciitilde{}`, '^': `\textasciicircum{}`, '<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`,
	'[': `{[}`, '*': `{*}`, '-': `-{}`, '"': `\texttt{"}`, '`': `\textasciigrave{}`, '–': `--`, 'ε': `$\varepsilon$`, '±': `$\pm$`,
}

// latexText keeps text as text. A letter that plain LaTeX would stop at becomes its number in Unicode.
func latexText(text string) string {
	const greek, greekNames = "αβγδηλμστ", "alpha beta gamma delta eta lambda mu sigma tau"
	var escaped strings.Builder
	for _, r := range text {
		switch symbol, special := latexSymbols[r]; {
		case special:
			escaped.WriteString(symbol)
		case strings.ContainsRune("_%&#${}", r):
			escaped.WriteString(`\` + string(r))
		case strings.ContainsRune(greek, r):
			escaped.WriteString(`$\` + strings.Fields(greekNames)[slices.Index([]rune(greek), r)] + "$")
		case unicode.IsSpace(r):
			escaped.WriteByte(' ')
		case r > ' ' && r < unicode.MaxASCII, r >= 'À' && r <= 'ÿ' && !strings.ContainsRune("ÐðÞþ", r):
			escaped.WriteRune(r)
		default:
			fmt.Fprintf(&escaped, "{[%U]}", r)
		}
	}
	return escaped.String()
}

var negativeNumber = regexp.MustCompile(`(^|[ (])-\{\}(\d)`)

// WriteLaTeX writes each table as a float. The first one's caption states the protocol.
func (c *Comparison) WriteLaTeX(w io.Writer) error {
	text := bytes.NewBufferString(latexStart)
	sections := c.Page().Sections
	protocol := sections[len(sections)-1].Text
	for _, s := range sections {
		if s.Table == nil {
			continue
		}
		fmt.Fprintf(text, "\n\\begin{table}[htbp]\n\\centering\\footnotesize\\setlength{\\tabcolsep}{3pt}\n\\caption{%s}\\smallskip\n\\begin{tabular}{%s}\n\\hline\n",
			latexText(strings.Join(slices.Concat([]string{s.Heading + "."}, protocol, s.Small), " ")), strings.Repeat("l", len(s.Table[0])))
		for i, cells := range s.Table {
			var escaped []string
			for _, cell := range cells {
				escaped = append(escaped, negativeNumber.ReplaceAllString(latexText(cell), "$1$$-$$$2"))
			}
			if text.WriteString(strings.Join(escaped, " & ") + ` \\` + "\n"); i == 0 {
				text.WriteString("\\hline\n")
			}
		}
		text.WriteString("\\hline\n\\end{tabular}\n\\end{table}\n")
		for _, line := range s.Text {
			fmt.Fprintf(text, "%% %s\n", latexText(line))
		}
		protocol = nil
	}
	_, err := text.WriteTo(w)
	return err
}

const csvHeader = "format,measure,name,other,game,at,count,value,ci95_low,ci95_high"

// IsOurCSV reports whether a file starts as those of WriteCSV do.
func IsOurCSV(start []byte) bool { return bytes.HasPrefix(start, []byte(csvHeader)) }

// WriteCSV writes a row for each figure, so that any program can draw them again.
func (c *Comparison) WriteCSV(w io.Writer) error {
	records := [][]string{strings.Split(csvHeader, ",")}
	number := func(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
	add := func(measure, name, other, game, at string, count int, value *float64, ends *[2]float64) {
		if value == nil {
			return
		}
		record := []string{"1", measure, table.Guard(name), table.Guard(other), game, at, strconv.Itoa(count), number(*value), "", ""}
		if ends != nil {
			record[8], record[9] = number(ends[0]), number(ends[1])
		}
		records = append(records, record)
	}
	if c.Methods == nil {
		for _, a := range c.Agents {
			add("score", a.Name, "", a.Game, "", len(a.Scores), &a.Mean, a.CI95)
			add("human_normalised", a.Name, "", a.Game, "", len(a.Scores), a.HumanNormalised, nil)
		}
		for _, p := range c.Pairs {
			first, second := c.Agents[p.First], c.Agents[p.Second]
			add("score_difference", first.Name, second.Name, first.Game, "", len(first.Scores), &p.MeanDifference, p.CI95)
			add("probability_of_improvement", first.Name, second.Name, first.Game, "", len(first.Scores), &p.ProbabilityOfImprovement, nil)
		}
		return csv.NewWriter(w).WriteAll(records)
	}
	addCurve := func(measure, name, game string, seeds int, curve []Estimate) {
		for _, e := range curve {
			add(measure, name, "", game, number(e.At), seeds, &e.Value, e.CI95)
		}
	}
	for _, m := range c.All {
		for _, g := range m.Games {
			add("score", m.Name, "", g.Game, "", g.Seeds, &g.Mean, g.CI95)
			add("human_normalised", m.Name, "", g.Game, "", g.Seeds, g.HumanNormalised, nil)
		}
		add("iqm", m.Name, "", "", "", m.Seeds, m.IQM, m.IQMCI95)
	}
	for _, p := range c.Methods.Pairs {
		first, second := c.All[p.First], c.All[p.Second]
		seeds := min(first.Seeds, second.Seeds)
		add("probability_of_improvement", first.Name, second.Name, "", "", seeds, &p.ProbabilityOfImprovement, p.CI95)
		add("iqm_difference", first.Name, second.Name, "", "", seeds, p.IQMDifference, p.IQMDifferenceCI95)
		add("p_value", first.Name, second.Name, "", "", seeds, &p.PValue, nil)
	}
	for _, m := range c.All {
		for _, g := range m.Games {
			addCurve("score_curve", m.Name, g.Game, g.Seeds, g.Curve)
		}
		addCurve("iqm_curve", m.Name, "", m.Seeds, m.Curve)
		addCurve("profile", m.Name, "", m.Seeds, m.Profile)
	}
	return csv.NewWriter(w).WriteAll(records)
}
