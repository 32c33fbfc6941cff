package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// A unit says what a figure counts.
type unit string

const (
	stepsPerSecond unit = "steps/s"
	milliseconds   unit = "ms"
	seconds        unit = "s"
	megabytes      unit = "MB"
)

// The peers' names.
const (
	sb3Name      = "SB3"
	torchName    = "PyTorch"
	onnxName     = "ONNX Runtime"
	emulatorName = "the bare emulator"
)

// peers has a figure for each that does a job.
type peers map[string]float64

// A row has a job's figures in each round.
type row struct {
	job   string
	unit  unit
	ours  []float64
	peers map[string][]float64
}

type table struct{ rows []*row }

func (t *table) add(job string, u unit, ours float64, theirs peers) {
	at := slices.IndexFunc(t.rows, func(r *row) bool { return r.job == job })
	if at < 0 {
		at, t.rows = len(t.rows), append(t.rows, &row{job: job, unit: u, peers: map[string][]float64{}})
	}
	r := t.rows[at]
	r.ours = append(r.ours, ours)
	for name, figure := range theirs {
		r.peers[name] = append(r.peers[name], figure)
	}
}

func median(values []float64) float64 {
	return stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

func rounded(value float64, digits int) string {
	return fmt.Sprintf("%.*f", max(0, digits-1-int(math.Floor(math.Log10(value)))), value)
}

// ratios says how many times better ours is, round by round.
func (r *row) ratios(peer string) (all []float64) {
	for i, theirs := range r.peers[peer] {
		if r.unit == stepsPerSecond {
			all = append(all, r.ours[i]/theirs)
		} else {
			all = append(all, theirs/r.ours[i])
		}
	}
	return all
}

func (t *table) print() {
	fmt.Println("| Job | breakout | Beside | Its figure | Ratio (range) | Ratio to SB3 |\n|---|---|---|---|---|---|")
	for _, r := range t.rows {
		var best, figure, ratio, toSB3 string
		if len(r.peers) > 0 {
			best = slices.MinFunc(slices.Sorted(maps.Keys(r.peers)), func(a, b string) int { return cmp.Compare(median(r.ratios(a)), median(r.ratios(b))) })
			ratios := r.ratios(best)
			figure = rounded(median(r.peers[best]), 3)
			ratio = fmt.Sprintf("%s× (%s–%s)", rounded(median(ratios), 2), rounded(slices.Min(ratios), 2), rounded(slices.Max(ratios), 2))
		}
		if r.peers[sb3Name] != nil {
			toSB3 = rounded(median(r.ratios(sb3Name)), 2) + "×"
		}
		fmt.Printf("| %s | %s %s | %s | %s | %s | %s |\n", r.job, rounded(median(r.ours), 3), r.unit, best, figure, ratio, toSB3)
	}
}
