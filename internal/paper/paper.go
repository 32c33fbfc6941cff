// Package paper sets a sweep against Appendix F of Zhang et al. (NeurIPS 2023): its Figures 4 and 5,
// and a verdict on each of their claims. docs/paper.md has the rules.
package paper

import (
	"fmt"
	"slices"

	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/report/page"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/stats"
	"github.com/breakout/breakout/internal/sys/install"
)

// The paper's grids, which also name its figures' files.
const (
	bufferGrid      = "figure4"
	explorationGrid = "figure5"
)

// Split parts the runs of the paper's grids from any others.
func Split(rows []ledger.Row) (papers, others []ledger.Row) {
	for _, row := range rows {
		if (row.Grid == bufferGrid || row.Grid == explorationGrid) && row.Config.Game == install.DefaultGame {
			papers = append(papers, row)
		} else {
			others = append(others, row)
		}
	}
	return papers, others
}

// A figure is one of Appendix F's, with what it says of the paper's claims.
type figure struct {
	section  page.Section // its first chart is the figure itself
	curves   chart.Chart
	findings stats.Findings
}

const rules = "A rise is supported when its slope's 95% interval lies above zero, and contradicted when it lies below. " +
	"A straight line must also pass a lack-of-fit test at 5%, and is contradicted when the test rejects it at 1%. " +
	"Figure 4's line must also rise with either end point left out. Anything else is too noisy to tell."

// Report judges runs of the paper's grids. The document still needs its lead.
func Report(rows []ledger.Row) (report.Document, stats.Findings) {
	document := report.Document{Page: page.Page{Title: "Appendix F of Zhang et al. (NeurIPS 2023)"}, Images: map[string]chart.Figure{}}
	curves := page.Section{Heading: "Learning curves", Text: []string{report.CurvesNote}}
	var findings stats.Findings
	for _, grid := range []struct {
		name   string
		forget func(*config.Config)
		draw   func([]series) figure
	}{{bufferGrid, forgetBufferSize, figure4}, {explorationGrid, forgetEpsilonStart, figure5}} {
		own := slices.DeleteFunc(slices.Clone(rows), func(row ledger.Row) bool { return row.Grid != grid.name })
		f := grid.draw(findSeries(own, grid.forget))
		findings = append(findings, f.findings...)
		document.Sections = append(document.Sections, f.section)
		document.Images[grid.name] = f.section.Charts[:1]
		if slices.ContainsFunc(own, func(row ledger.Row) bool { return len(row.Curve) > 0 }) {
			curves.Charts = append(curves.Charts, f.curves)
		}
	}
	if len(curves.Charts) > 0 {
		document.Sections = append(document.Sections, curves)
		document.Images["learning-curves"] = curves.Charts
	}
	verdicts := page.Section{Heading: "Verdicts", Table: findings.Table(), Text: []string{rules}}
	document.Sections = slices.Insert(document.Sections, 0, verdicts)
	return document, findings
}

// A series is the runs that differ only in their seed and in what a figure varies.
type series struct {
	report.Group
	label  string         // empty for a figure's only series
	points []report.Group // in order
}

// findSeries always finds at least one, which may have no runs.
func findSeries(rows []ledger.Row, forget func(*config.Config)) (all []series) {
	groups := report.GroupRows(rows, forget)
	if len(groups) == 0 {
		return []series{{Group: report.Group{Config: config.Default()}}}
	}
	for i, label := range report.Labels(groups) {
		points := report.GroupRows(groups[i].Rows, nil)
		slices.SortFunc(points, func(a, b report.Group) int { return a.Config.Compare(b.Config) })
		all = append(all, series{groups[i], label, points})
	}
	return all
}

func (s series) samples(x func(config.Config) float64, y func(ledger.Row) float64) stats.Samples {
	samples := stats.Samples{}
	for _, row := range s.Rows {
		samples.Add(x(row.Config), y(row))
	}
	return samples
}

// named adds the series' label to a text.
func (s series) named(text string) string {
	if s.label == "" {
		return text
	}
	return text + " (" + s.label + ")"
}

// curvesByPoint draws a curve for each point of each series.
func curvesByPoint(c chart.Chart, all []series, name func(config.Config) string, curve func(report.Group) []chart.Point) chart.Chart {
	for _, s := range all {
		for _, point := range s.points {
			c.Series = append(c.Series, chart.Series{Label: s.named(name(point.Config)), Color: len(c.Series), Points: curve(point)})
		}
	}
	c.Shades = len(c.Series)
	return c
}

func learningCurves(title string, all []series, name func(config.Config) string) chart.Chart {
	c := chart.Chart{Title: title, X: "steps", Y: "training score (mean ± standard deviation)", LegendLeft: true}
	return curvesByPoint(c, all, name, report.Group.LearningCurve)
}

func meanAndSpread(values []float64, digits int) string {
	switch mean := chart.Mean(0, values); len(values) {
	case 0:
		return "–"
	case 1:
		return fmt.Sprintf("%.*f", digits, mean.Y)
	default:
		return fmt.Sprintf("%.*f ± %.*f", digits, mean.Y, digits, mean.Spread)
	}
}
