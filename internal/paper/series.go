package paper

import (
	"fmt"
	"slices"

	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/stats"
)

// An axis is the setting that a figure varies.
type axis struct {
	name   string
	of     func(config.Config) float64
	forget func(*config.Config) // takes out the setting, and any that follow from it
}

// A span is the range of an axis in the paper.
type span struct{ low, high float64 }

// A series is the runs that differ only in their seed and in their place on an axis.
type series struct {
	report.Group
	axis   axis
	label  string         // empty for a figure's only series
	points []report.Group // in order
}

func findSeries(rows []ledger.Row, a axis) (all []series) {
	groups := report.GroupRows(rows, a.forget)
	for i, label := range report.Labels(groups) {
		points := report.GroupRows(groups[i].Rows, nil)
		slices.SortFunc(points, func(a, b report.Group) int { return a.Config.Compare(b.Config) })
		all = append(all, series{groups[i], a, label, points})
	}
	return all
}

// within keeps the runs in a span.
func (s series) within(r span) series {
	outside := func(c config.Config) bool { return s.axis.of(c) < r.low || s.axis.of(c) > r.high }
	s.Rows = slices.DeleteFunc(slices.Clone(s.Rows), func(row ledger.Row) bool { return outside(row.Config) })
	s.points = slices.DeleteFunc(slices.Clone(s.points), func(point report.Group) bool { return outside(point.Config) })
	return s
}

// A view is a series as one set of verdicts sees it.
type view struct {
	series
	runs, title string
}

// views are the runs in the paper's span if there are any, and then all the runs if there are more.
func (s series) views(paper span) (all []view) {
	inside := s.within(paper)
	if len(inside.Rows) > 0 {
		all = append(all, view{inside, paperRuns, "on the paper's grid"})
	}
	if len(inside.Rows) < len(s.Rows) {
		all = append(all, view{s, wideRuns, "on the wide grid"})
	}
	return all
}

func (s series) samples(measure func(ledger.Row) float64) stats.Samples {
	samples := stats.Samples{}
	for _, row := range s.Rows {
		samples.Add(s.axis.of(row.Config), measure(row))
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

// learningCurves draws a curve for each point of each series that has them.
func learningCurves(title string, all []series) (charts []chart.Chart) {
	for _, s := range all {
		c := chart.Chart{Title: s.named(title), X: "steps", Y: "training score (mean ± standard deviation)", Shades: len(s.points)}
		for i, point := range s.points {
			if curve := point.LearningCurve(); len(curve) > 0 {
				c.Series = append(c.Series, chart.Series{Label: fmt.Sprintf("%s = %g", s.axis.name, s.axis.of(point.Config)), Color: i, Points: curve})
			}
		}
		if len(c.Series) > 0 {
			charts = append(charts, c)
		}
	}
	return charts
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
