package stats

import (
	"fmt"
	"math"
	"strings"
)

// Verdict is what the runs say of a claim.
type Verdict string

// The verdicts.
const (
	Supported    Verdict = "supported"
	Contradicted Verdict = "contradicted"
	TooNoisy     Verdict = "too noisy to tell"
)

// A line passes the lack-of-fit test at the first p-value or above, and is rejected below the second.
const (
	straightFrom = 0.05
	bentBelow    = 0.01
)

// Finding is a claim with its verdict and the evidence for that.
type Finding struct {
	Claim    string  `json:"claim"`
	Verdict  Verdict `json:"verdict"`
	Evidence string  `json:"evidence"`
}

// Findings are the findings of one report.
type Findings []Finding

// Table lays the findings out under a header.
func (all Findings) Table() [][]string {
	table := [][]string{{"Claim", "Verdict", "Evidence"}}
	for _, f := range all {
		table = append(table, []string{f.Claim, string(f.Verdict), f.Evidence})
	}
	return table
}

func (all Findings) String() string {
	var text strings.Builder
	for _, f := range all {
		fmt.Fprintf(&text, "%s: %s\n    %s\n", f.Claim, f.Verdict, f.Evidence)
	}
	return text.String()
}

// finding adds to an undecided verdict how many times the present seeds would decide it.
func (l Line) finding(claim string, verdict Verdict, evidence string, growth float64) Finding {
	if verdict == TooNoisy && l.Defined {
		evidence += "; " + seedsAdvice(l.seeds(), growth)
	}
	return Finding{claim, verdict, evidence}
}

func seedsAdvice(seeds, growth float64) string {
	const most = 1000
	need := max(math.Ceil(seeds*growth), math.Floor(seeds)+1)
	if !(need <= most) {
		return fmt.Sprintf("if the estimates hold, it would take over %d seeds a point to decide", most)
	}
	return fmt.Sprintf("if the estimates hold, about %.0f seeds a point would decide it", need)
}

// Rises judges the claim that y rises with x.
func Rises(claim string, s Samples) Finding {
	l := FitLine(s)
	return l.finding(claim, l.slope().Positive(), l.String(), l.growthToExclude(0))
}

// RisesLinearly judges the claim that y rises with x along a straight line.
func RisesLinearly(claim string, s Samples) Finding {
	l := FitLine(s)
	return l.linear(claim, l.String(), l)
}

// RisesLinearlyThroughout is RisesLinearly for a rise that must also show with either end point
// left out, so that one point cannot carry it.
func RisesLinearlyThroughout(claim string, s Samples) Finding {
	l := FitLine(s)
	if !l.Defined {
		return l.linear(claim, l.String())
	}
	xs := s.Xs()
	withoutFirst, withoutLast := fit(s, xs[1:]), fit(s, xs[:len(xs)-1])
	evidence := fmt.Sprintf("slope %s without the leftmost point, and %s without the rightmost", withoutFirst.slope(), withoutLast.slope())
	return l.linear(claim, evidence, l, withoutFirst, withoutLast)
}

// linear supports a claim if l is straight and each of the rising lines rises.
func (l Line) linear(claim, evidence string, rising ...Line) Finding {
	if !l.Defined {
		return Finding{claim, TooNoisy, evidence}
	}
	supported := l.LackOfFitP >= straightFrom
	growthToSupport := 0.0
	for _, line := range rising {
		supported = supported && line.slope().Positive() == Supported
		growthToSupport = max(growthToSupport, line.growthToExclude(0))
	}
	growth := l.growthToBend()
	if !(l.LackOfFitP < straightFrom) && growthToSupport < growth {
		growth = growthToSupport
	}

	verdict := TooNoisy
	switch {
	case l.slope().Positive() == Contradicted || l.LackOfFitP < bentBelow:
		verdict = Contradicted
	case supported:
		verdict = Supported
	}
	if math.IsNaN(l.LackOfFitP) {
		return l.finding(claim, verdict, evidence+"; a lack-of-fit test takes seeds that differ at one setting", growth)
	}
	return l.finding(claim, verdict, fmt.Sprintf("%s; lack of fit p = %.2g", evidence, l.LackOfFitP), growth)
}

// RisesAt judges the claim that the slope is about the given one, which is above zero.
func RisesAt(claim string, s Samples, slope float64) Finding {
	l := FitLine(s)
	verdict := TooNoisy
	switch {
	case !l.Defined:
	case !l.Holds(slope):
		verdict = Contradicted
	case !l.Holds(0):
		verdict = Supported
	}
	return l.finding(claim, verdict, l.String(), min(l.growthToExclude(0), l.growthToExclude(slope)))
}
