package stats

import (
	"fmt"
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

// Finding is a claim with its verdict and the evidence for that.
type Finding struct {
	Claim    string  `json:"claim"`
	Grid     string  `json:"grid,omitempty"` // the runs that it rests on, where a report has several sets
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
		if f.Grid != "" {
			fmt.Fprintf(&text, "[%s] ", f.Grid)
		}
		fmt.Fprintf(&text, "%s: %s\n    %s\n", f.Claim, f.Verdict, f.Evidence)
	}
	return text.String()
}
