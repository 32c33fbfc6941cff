package paper

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/stats"
)

// formsChart draws a series' test errors against 1/√N, with each form as fitted to some of the runs.
func formsChart(title string, s, fitted series, legendPrefix string) chart.Chart {
	c := chart.Chart{Title: s.named(title), X: "N, spaced by 1/√N", Y: "test error: 864 − test score", Large: true}
	errors := s.samples(testError)
	sizes := errors.Xs()
	if len(sizes) == 0 {
		return c
	}
	c.XLabels = sizeLabels(sizes)

	// A prediction far off the scale would squash the runs into a line.
	lowest, highest := math.Inf(1), math.Inf(-1)
	for _, ys := range errors {
		lowest, highest = min(lowest, slices.Min(ys)), max(highest, slices.Max(ys))
	}
	margin := (highest - lowest) / 8

	const pointsInCurve = 400
	for color, form := range stats.SampleForms {
		line := form.Fit(fitted.samples(testError))
		if !line.Defined {
			continue
		}
		curve := chart.Series{Label: legendPrefix + " " + form.Name, Style: chart.Dashed, Color: color}
		if form.Name == paperForm.Name {
			curve.Style = chart.Line
			curve.Label += ", the paper's form"
		}
		for _, n := range floats.LogSpan(make([]float64, pointsInCurve), sizes[0], sizes[len(sizes)-1]) {
			if y := line.At(form.Of(n)); y > lowest-margin && y < highest+margin {
				curve.Points = append(curve.Points, chart.Point{X: paperForm.Of(n), Y: y})
			}
		}
		c.Series = append(c.Series, curve)
	}
	c.AddRuns("mean ± standard deviation", chart.Black, errors.Against(paperForm.Of))
	return c
}

// sizeLabels marks each size on an axis of 1/√N, and names as many as have room.
func sizeLabels(sizes []float64) map[float64]string {
	const mostLabels = 11
	room := (paperForm.Of(sizes[0]) - paperForm.Of(sizes[len(sizes)-1])) / mostLabels
	labels := map[float64]string{}
	lastNamed := math.Inf(-1)
	for _, n := range slices.Backward(sizes) {
		x := paperForm.Of(n)
		labels[x] = ""
		if x-lastNamed >= room {
			labels[x] = fmt.Sprint(n)
			lastNamed = x
		}
	}
	return labels
}
