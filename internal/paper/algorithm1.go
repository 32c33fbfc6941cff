package paper

import (
	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/ledger"
)

// samplesAxis is the theorem's N: the new samples in each outer loop, which is an episode.
var samplesAxis = axis{
	name: bufferAxis.name,
	of:   bufferAxis.of,
	forget: func(c *config.Config) {
		for _, steps := range []*int{&c.EpisodeSteps, &c.UpdatePeriodSteps, &c.TargetPeriodSteps} {
			if *steps == c.BufferSize {
				*steps = 0
			}
		}
		c.BufferSize = 0
	},
}

func algorithm1(rows []ledger.Row) figure {
	f := figure{file: "algorithm-1"}
	all := findSeries(rows, samplesAxis)
	for _, s := range all {
		f.judge(algorithm1Runs, errorFindings(s)...)
		f.sections = append(f.sections, report.Section{
			Heading: s.named("Algorithm 1: test error against the samples in an outer loop"),
			Lead: "Each outer loop collects N new samples, and learns from those alone. That is the theorem's N, where Figure 4's is only the buffer's capacity. " +
				"Every run has the same number of loops and of updates, so one with a larger N plays more steps.",
			Charts: []chart.Chart{formsChart("Algorithm 1", s, s, "fit of")}, Table: scoreTable(s), Text: []string{formsNote},
		})
	}
	f.curves = learningCurves("Algorithm 1's learning by N", all)
	return f
}
