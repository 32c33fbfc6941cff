package chart

import (
	"image/color"
	"testing"
)

func TestALevelsLabelStandsClearOfTheData(t *testing.T) {
	c := Chart{Series: []Series{{Points: []Point{{X: 0}, {X: 100}}}}, Levels: []Level{{Label: "human 30.5", Y: 30.5}}}
	p, _ := c.plot()
	free := (p.X.Max - 100) / (p.X.Max - p.X.Min) * float64(c.size().X-legendIndent)
	if label := float64(p.Y.Tick.Label.Width(c.Levels[0].Label)); free < label {
		t.Errorf("the label is %.0f points wide, and %.0f are free", label, free)
	}
}

func TestNoTwoColoursAreTheSame(t *testing.T) {
	seen := map[color.NRGBA]bool{}
	for i := range 100 {
		seen[Chart{}.color(i)] = true
	}
	if len(seen) != 100 {
		t.Errorf("there are %d", len(seen))
	}
}
