package paper

import (
	"fmt"
	"math"
	"slices"

	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/stats"
)

// linearHead asks whether Figure 4's trend depends on our guess at the paper's network.
func linearHead(rows, figure4Rows []ledger.Row) figure {
	f := figure{file: "linear-head"}
	for _, s := range findSeries(rows, bufferAxis) {
		scores := s.samples(report.TestScore)
		sizes := scores.Xs()
		c := chart.Chart{Title: s.named("Test score with each head"), X: "N", Y: "test score (runs, and mean ± standard deviation)", Categories: []string{}}
		for _, n := range sizes {
			c.Categories = append(c.Categories, fmt.Sprint(n))
		}
		add := func(head series, color int, offset float64) {
			samples := stats.Samples{}
			for place, n := range sizes {
				if ys := head.samples(report.TestScore)[n]; ys != nil {
					samples[float64(place)+offset] = ys
				}
			}
			c.AddRuns(fmt.Sprintf("%s head of %d units", head.Config.Head, head.Config.HeadWidth), color, samples)
		}
		add(s, 1, 0.08)
		papers := findSeries(figure4Rows, bufferAxis)
		if at := slices.IndexFunc(papers, func(p series) bool { return p.Config.With(s.Config, []string{"head", "head_width"}) == s.Config }); at >= 0 {
			add(papers[at], 0, -0.08)
		}
		f.sections = append(f.sections, report.Section{Heading: s.named("Figure 4 with DQN's usual head"), Charts: []chart.Chart{c}, Table: scoreTable(s)})
		f.judge(linearHeadRuns, endsFinding(s.named("With DQN's usual head too, test error is lower at the larger N"), scores))
	}
	return f
}

// endsFinding compares the scores at the largest N and the smallest. Two points can show a
// difference, though not a trend.
func endsFinding(claim string, scores stats.Samples) stats.Finding {
	undecided := stats.Finding{Claim: claim, Verdict: stats.TooNoisy, Evidence: "A verdict takes two values of N, each with several seeds, and results that differ between seeds."}
	sizes := scores.Xs()
	if len(sizes) < 2 {
		return undecided
	}
	small, large := sizes[0], sizes[len(sizes)-1]
	gain := stats.Compare(scores[large], scores[small])
	if min(len(scores[small]), len(scores[large])) < 2 || math.IsNaN(gain.Low) {
		return undecided
	}
	return stats.Finding{Claim: claim, Verdict: gain.Positive(), Evidence: fmt.Sprintf("From N = %g to %g the test score changes by %s.", small, large, gain)}
}
