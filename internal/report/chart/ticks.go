package chart

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
)

// ticks puts about five round numbers on an axis. The stock ticks give three, and often odd ones.
type ticks struct{ log bool }

func (t ticks) Ticks(low, high float64) (all []plot.Tick) {
	add := func(value float64) {
		label := strconv.FormatFloat(value, 'g', 6, 64)
		if value >= 10_000 {
			label = strconv.FormatFloat(value/1000, 'g', 6, 64) + "k"
		}
		if value >= low && value <= high {
			all = append(all, plot.Tick{Value: value, Label: label})
		}
	}
	if t.log && high > 10*low {
		for power := math.Floor(math.Log10(low)); power <= math.Log10(high); power++ {
			add(math.Pow(10, power))
			if high < 3000*low {
				add(3 * math.Pow(10, power))
			}
		}
		return all
	}
	step := math.Pow(10, math.Floor(math.Log10((high-low)/7)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > 7 {
			step *= factor
		}
	}
	for i := range 9 {
		add((math.Floor(low/step) + float64(i)) * step)
	}
	return all
}

func categoryTicks(names []string) (all plot.ConstantTicks) {
	for i, name := range names {
		all = append(all, plot.Tick{Value: float64(i), Label: name})
	}
	return all
}

func labelledTicks(labels map[float64]string) (all plot.ConstantTicks) {
	for _, x := range slices.Sorted(maps.Keys(labels)) {
		all = append(all, plot.Tick{Value: x, Label: labels[x]})
	}
	return all
}
