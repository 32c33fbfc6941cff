package stats

// This file has the rules by which a trend, and the form of a trend, get their verdicts.

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/gonum/stat"
)

// A line passes the lack-of-fit test at the first p-value or above, and is rejected below the second.
const (
	straightFrom = 0.05
	bentBelow    = 0.01
)

// A Form is a function of a setting, in which a result may be linear.
type Form struct {
	Name string
	Of   func(setting float64) float64
}

// Fit fits a line in the form to results by their setting.
func (f Form) Fit(s Samples) Line { return FitLine(s.Against(f.Of)) }

// Linear is the form that is the setting itself.
func Linear(setting string) Form { return Form{setting, func(x float64) float64 { return x }} }

// SampleForms are the ways in which an error might fall with the number of samples. The first is
// the paper's, and the others are its rivals.
var SampleForms = []Form{
	{"1/√N", func(n float64) float64 { return 1 / math.Sqrt(n) }},
	{"1/N", func(n float64) float64 { return 1 / n }},
	{"log N", math.Log},
	Linear("N"),
}

// A Trend is some results by their setting, and the form with which they are said to rise.
type Trend struct {
	Samples Samples
	Setting string
	Form    Form
}

// Rises judges the claim that the results rise with the form. The slope's interval must lie on one
// side of zero, also with either end point left out, so that no single point carries the verdict.
func (t Trend) Rises(claim string) Finding {
	xs := t.Samples.Xs()
	whole := t.Form.Fit(t.Samples)
	if len(xs) < 3 || math.IsNaN(whole.Slope.Low) {
		return Finding{Claim: claim, Verdict: TooNoisy,
			Evidence: fmt.Sprintf("A verdict takes three values of %s, each with several seeds, and results that differ between seeds.", t.Setting)}
	}
	first, last := xs[0], xs[len(xs)-1]
	noFirst, noLast := t.Form.Fit(t.Samples.without(first)), t.Form.Fit(t.Samples.without(last))
	f := Finding{Claim: claim, Verdict: whole.Slope.Positive()}
	f.Evidence = fmt.Sprintf("The slope against %s is %s. Its interval is %s without %s = %g, and %s without %g.",
		t.Form.Name, whole.Slope, noFirst.Slope.Range(), t.Setting, first, noLast.Slope.Range(), last)

	growth := 0.0
	for _, line := range []Line{whole, noFirst, noLast} {
		if line.Slope.Positive() != f.Verdict {
			f.Verdict = TooNoisy
		}
		growth = max(growth, line.growthToSlope())
		if line.Slope.Mean*whole.Slope.Mean <= 0 {
			growth = math.Inf(1)
		}
	}
	if f.Verdict == TooNoisy {
		f.Evidence += " " + t.seedsAdvice(growth)
	}
	return f
}

// IsLinear judges the claim that the results rise along a straight line in the form. The line must
// fit, and each rival must not: over a narrow range every smooth curve looks straight.
func (t Trend) IsLinear(claim string, rivals ...Form) Finding {
	rise, line := t.Rises(claim).Verdict, t.Form.Fit(t.Samples)
	finding := func(verdict Verdict, format string, values ...any) Finding {
		return Finding{Claim: claim, Verdict: verdict, Evidence: fmt.Sprintf(format, values...)}
	}
	var alike, rejected []string
	for _, rival := range rivals {
		p := rival.Fit(t.Samples).LackOfFitP
		if name := fmt.Sprintf("%s (%s)", rival.Name, PValue(p)); p < straightFrom {
			rejected = append(rejected, name)
		} else {
			alike = append(alike, name)
		}
	}
	tested := fmt.Sprintf("a line in %s (%s)", t.Form.Name, PValue(line.LackOfFitP))

	switch {
	case rise == Contradicted:
		return finding(Contradicted, "The slope against %s is %s: it runs the other way, also with either end point left out.", t.Form.Name, line.Slope)
	case math.IsNaN(line.LackOfFitP):
		return finding(TooNoisy, "A lack-of-fit test takes three values of %s, each with %d seeds, and results that differ between seeds.", t.Setting, minShapeRuns)
	case line.LackOfFitP < bentBelow:
		return finding(Contradicted, "The lack-of-fit test rejects %s.", tested)
	case line.LackOfFitP < straightFrom:
		return finding(TooNoisy, "The lack-of-fit test neither passes nor rejects %s. %s", tested, t.seedsAdvice(line.growthToBend()))
	case len(alike) > 0:
		return finding(TooNoisy, "The lack-of-fit test passes %s, but also in %s, so these forms fit alike.", tested, english.WordSeries(alike, "and"))
	case rise != Supported:
		return finding(TooNoisy, "The lack-of-fit test passes %s, but the runs do not show that it rises. %s", tested, t.Rises(claim).Evidence)
	case len(rejected) > 0:
		return finding(Supported, "The lack-of-fit test passes %s, and rejects %s.", tested, english.WordSeries(rejected, "and"))
	}
	return finding(Supported, "The lack-of-fit test passes %s, whose slope is %s.", tested, line.Slope)
}

// PValue writes a p-value with no more digits than an approximate test can vouch for.
func PValue(p float64) string {
	const least = 0.001
	if p < least {
		return fmt.Sprint("p < ", least)
	}
	return fmt.Sprintf("p = %.2g", p)
}

// seedsAdvice says how many seeds would decide a claim that needs growth times the present ones.
func (t Trend) seedsAdvice(growth float64) string {
	const most = 1000
	seeds := stat.Mean(t.Samples.points().runs, nil)
	need := max(math.Ceil(seeds*growth), math.Floor(seeds)+1)
	if !(need <= most) {
		return fmt.Sprintf("If the estimates hold, even %d seeds a point would not decide it.", most)
	}
	return fmt.Sprintf("If the estimates hold, about %.0f seeds a point would decide it.", need)
}
