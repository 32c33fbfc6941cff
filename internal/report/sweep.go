package report

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/report/page"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/stats"
	"github.com/breakout/breakout/internal/sys/outfile"
)

// Sweep writes the page on a sweep's rows, and Figures 4 and 5 beside it.
func Sweep(out string, rows []ledger.Row) (stats.Findings, error) {
	var (
		findings stats.Findings
		sections []page.Section
	)
	for _, f := range []figure{figure4(rows), figure5(rows)} {
		findings, sections = append(findings, f.findings...), append(sections, f.section)
		if err := writeImages(filepath.Join(filepath.Dir(out), f.name), f.section.Charts[0]); err != nil {
			return nil, err
		}
	}
	var versions []string
	for _, row := range rows {
		versions = append(versions, row.Version)
	}
	slices.Sort(versions)
	verdicts := page.Section{Heading: "Verdicts", Table: findings.Table(), Text: []string{
		"A claim is supported when the slope's 95% interval lies on its side of zero, and contradicted when the interval lies on the other side " +
			"or, for a claim of linearity, when a lack-of-fit test rejects the line at 1%.",
	}}
	p := page.Page{
		Title:    "Sweep against Appendix F",
		Lead:     fmt.Sprintf("%d finished runs, by breakout %s.", len(rows), strings.Join(slices.Compact(versions), ", ")),
		Sections: slices.Concat([]page.Section{verdicts}, sections, []page.Section{allPoints(rows)}),
	}
	return findings, p.Write(out)
}

func writeImages(stem string, c chart.Chart) error {
	svg, svgErr := c.SVG()
	png, pngErr := c.PNG()
	if err := errors.Join(svgErr, pngErr); err != nil {
		return err
	}
	return errors.Join(outfile.WriteBytes(stem+".svg", svg), outfile.WriteBytes(stem+".png", png))
}

// allPoints lists every distinct set of settings, whether or not a figure shows it.
func allPoints(rows []ledger.Row) page.Section {
	var order []config.Config
	scores, lengths := map[config.Config][]float64{}, map[config.Config][]float64{}
	for _, row := range rows {
		c := row.Config
		c.Seed = 0
		if scores[c] == nil {
			order = append(order, c)
		}
		scores[c], lengths[c] = append(scores[c], row.TestScore), append(lengths[c], row.Steps)
	}
	s := page.Section{Heading: "All settings", Table: [][]string{{"Changes from " + config.DefaultPreset, "Runs", "Test score", "Steps"}}}
	for _, c := range order {
		s.Table = append(s.Table, []string{
			differences([]config.Config{c, config.Default()})[0], strconv.Itoa(len(scores[c])), meanAndSpread(scores[c], 1), meanAndSpread(lengths[c], 0),
		})
	}
	return s
}
