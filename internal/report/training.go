package report

import (
	"fmt"
	"slices"

	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/sys/install"
)

// Breakout's random and human scores, as in the usual table for human-normalised results.
const (
	randomScore = 1.7
	humanScore  = 30.5
)

func trainingCharts(groups []group) []chart.Chart {
	curves := func(title, y, x, column string) chart.Chart {
		c := chart.Chart{Title: title, X: x, Y: y}
		for i, g := range groups {
			c.Series = append(c.Series, chart.Series{Color: i, Points: g.curve(x, column)})
		}
		return c
	}
	const scoreAxis = "mean of the last 100 games"
	bySteps := curves("Score in training", scoreAxis, "steps", recentScore)
	byTime := curves("Score against time", scoreAxis, "minutes", recentScore)
	if len(groups) == 1 && len(groups[0].runs) == 1 {
		bySteps.Series = append(bySteps.Series, chart.Series{Label: "one episode's games", Style: chart.Dots, Points: groups[0].curve("steps", "score")})
	}
	for color, g := range groups {
		for _, r := range g.runs {
			if len(r.evals) > 0 {
				bySteps.Series = append(bySteps.Series, r.evalMarks(color, "steps"))
				byTime.Series = append(byTime.Series, r.evalMarks(color, "minutes"))
			}
		}
	}
	bySteps.Levels, byTime.Levels = referenceScores(groups), referenceScores(groups)
	loss := curves("Loss", "mean over the episode's updates", "steps", "loss")
	loss.LogY = true
	return []chart.Chart{
		bySteps, byTime, curves("Exploration", "ε", "steps", "epsilon"), loss,
		curves("Q-value", "mean over the actions learnt from", "steps", "mean_q"),
		curves("Live features", "share not zero somewhere in a batch", "steps", "live_features"),
	}
}

func (r run) evalMarks(color int, x string) chart.Series {
	marks := chart.Series{Style: chart.Marks, Color: color}
	for i, score := range r.evals["score"] {
		marks.Points = append(marks.Points, chart.Point{X: r.evals[x][i], Y: score})
	}
	return marks
}

func referenceScores(groups []group) []chart.Level {
	if slices.ContainsFunc(groups, func(g group) bool { return g.config.Game != install.DefaultGame }) {
		return nil
	}
	return []chart.Level{
		{Label: fmt.Sprint("random ", randomScore), Y: randomScore, LabelBelow: true},
		{Label: fmt.Sprint("human ", humanScore), Y: humanScore},
	}
}

// curve averages one column of episodes.csv against another.
func (g group) curve(x, y string) []chart.Point {
	curves := make([][]chart.Point, len(g.runs))
	for i, r := range g.runs {
		for episode, at := range r.episodes[x] {
			curves[i] = append(curves[i], chart.Point{X: at, Y: r.episodes[y][episode]})
		}
	}
	return meanCurve(curves)
}
