package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/run/ledger"
)

// A column is one of the figures of an episode.
type column = func(ledger.Episode) float64

func steps(e ledger.Episode) float64   { return e.Steps }
func minutes(e ledger.Episode) float64 { return e.Seconds / 60 }
func score(e ledger.Episode) float64   { return e.Score }

// trainingCharts start with the score against steps, and against time.
func (p panel) trainingCharts() []chart.Chart {
	bySteps := func(title, y string, of column) chart.Chart { return p.curves(title, "steps", y, steps, of) }
	loss := bySteps("Loss", "mean over the episode's updates", func(e ledger.Episode) float64 { return e.Loss })
	loss.LogY = true
	return []chart.Chart{
		p.scoreChart("Score in training", "steps", steps), p.scoreChart("Score against time", "minutes", minutes),
		bySteps("Exploration", "ε", func(e ledger.Episode) float64 { return e.Epsilon }), loss,
		bySteps("Q-value", "mean over the actions learnt from", func(e ledger.Episode) float64 { return e.MeanQ }),
		bySteps("Live features", "share not zero somewhere in a batch", func(e ledger.Episode) float64 { return e.LiveFeatures }),
	}
}

// Curves are the charts by which to follow one run as it trains.
func Curves(row ledger.Row) []chart.Chart {
	all := panelsOf([]ledger.Row{row})[0].trainingCharts()
	return []chart.Chart{all[0], all[3], all[4]}
}

func (p panel) curves(title, xName, yName string, x, y column) chart.Chart {
	c := chart.Chart{Title: p.titled(title), X: xName, Y: yName}
	for _, m := range p.methods {
		var curves [][]chart.Point
		for _, row := range m.Rows {
			curves = append(curves, pointsOf(row.Curve, x, y))
		}
		c.Series = append(c.Series, chart.Series{Label: m.labelWithRuns(), Color: m.color, Points: meanCurve(curves)})
	}
	return c
}

func pointsOf(episodes []ledger.Episode, x, y column) (points []chart.Point) {
	for _, e := range episodes {
		points = append(points, chart.Point{X: x(e), Y: y(e)})
	}
	return points
}

func (m method) labelWithRuns() string {
	var names []string
	for _, row := range m.Rows {
		names = append(names, row.Name)
	}
	const mostNames = 4
	if len(names) > mostNames {
		names = []string{fmt.Sprintf("%d seeds", len(names))}
	}
	return strings.TrimPrefix(m.label+": "+strings.Join(names, ", "), ": ")
}

func (p panel) scoreChart(title, xName string, x column) chart.Chart {
	c := p.curves(title, xName, fmt.Sprintf("mean of the last %d games", ledger.RecentGames), x, func(e ledger.Episode) float64 { return e.RecentScore })
	c.Levels = p.referenceScores()
	if only := p.methods[0]; len(p.methods) == 1 && len(only.Rows) == 1 {
		games := meanCurve([][]chart.Point{pointsOf(only.Rows[0].Curve, x, score)})
		c.Series = append(c.Series, chart.Series{Label: "one episode's games", Style: chart.Dots, Color: only.color, Points: games})
	}
	for _, m := range p.methods {
		evals := chart.Series{Label: "evaluations of " + cmp.Or(m.label, "the model") + " under " + m.Config.TestProtocol, Style: chart.Marks, Color: m.color}
		for _, row := range m.Rows {
			evals.Points = slices.Concat(evals.Points, pointsOf(row.Folder.Evals, x, score))
		}
		c.Series = append(c.Series, evals)
	}
	return c
}

func (p panel) referenceScores() []chart.Level {
	reference, known := eval.ReferenceScores(p.methods[0].Config.Game)
	if !known {
		return nil
	}
	return []chart.Level{
		{Label: fmt.Sprint("random ", reference.Random), Y: reference.Random, LabelBelow: true},
		{Label: fmt.Sprint("human ", reference.Human), Y: reference.Human},
	}
}
