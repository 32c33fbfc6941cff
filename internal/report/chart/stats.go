package chart

import (
	"gonum.org/v1/gonum/stat"

	"github.com/breakout/breakout/internal/stats"
)

// Mean is the point at x for the mean of ys and their standard deviation.
func Mean(x float64, ys []float64) Point {
	p := Point{X: x, Y: stat.Mean(ys, nil)}
	if len(ys) > 1 {
		p.Spread = stat.StdDev(ys, nil)
	}
	return p
}

// Means is the Mean at each x.
func Means(samples stats.Samples) (points []Point) {
	for _, x := range samples.Xs() {
		points = append(points, Mean(x, samples[x]))
	}
	return points
}

// AddRuns adds the single runs, and their means with bars.
func (c *Chart) AddRuns(label string, color int, samples stats.Samples) {
	runs := Series{Style: Dots, Color: color}
	for _, x := range samples.Xs() {
		for _, y := range samples[x] {
			runs.Points = append(runs.Points, Point{X: x, Y: y})
		}
	}
	c.Series = append(c.Series, runs, Series{Label: label, Style: Marks, Color: color, Points: Means(samples)})
}

// AddTrend is AddRuns with the fitted line, if there is one.
func (c *Chart) AddTrend(label string, color int, samples stats.Samples) {
	if line := stats.FitLine(samples); line.Defined {
		fitted := Series{Style: Dashed, Color: color}
		for _, x := range samples.Xs() {
			fitted.Points = append(fitted.Points, Point{X: x, Y: line.At(x)})
		}
		c.Series = append(c.Series, fitted)
	}
	c.AddRuns(label, color, samples)
}
