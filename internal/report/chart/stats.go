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

// AddTrend adds the single runs, their means with bars, and the fitted line if there is one.
func (c *Chart) AddTrend(label string, color int, samples stats.Samples) {
	runs, fitted, line := Series{Style: Dots, Color: color}, Series{Style: Dashed, Color: color}, stats.FitLine(samples)
	for _, x := range samples.Xs() {
		for _, y := range samples[x] {
			runs.Points = append(runs.Points, Point{X: x, Y: y})
		}
		if line.Defined {
			fitted.Points = append(fitted.Points, Point{X: x, Y: line.At(x)})
		}
	}
	c.Series = append(c.Series, runs, fitted, Series{Label: label, Style: Marks, Color: color, Points: Means(samples)})
}
