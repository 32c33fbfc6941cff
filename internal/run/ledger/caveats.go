package ledger

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/breakout/breakout/internal/install"
)

// Caveats lists what a reader of the rows must know: what is missing from them, which were counted
// as one, and whose scores cannot be compared with published ones.
func Caveats(rows []Row) (caveats []string) {
	for _, row := range rows {
		for column, empty := range map[string]bool{
			"test_score":  math.IsNaN(row.TestScore),
			"steps":       math.IsNaN(row.Steps),
			"grid":        row.Grid == "",
			"q_rate":      math.IsNaN(row.QRate) && !math.IsNaN(row.QRateR2),
			"weight_rate": math.IsNaN(row.WeightRate) && !math.IsNaN(row.WeightRateR2),
		} {
			if empty && row.source != "" {
				caveats = append(caveats, fmt.Sprintf("%s has no %s, so it is left out of what needs that", row.source, column))
			}
		}
		if len(row.twins) > 0 {
			caveats = append(caveats, fmt.Sprintf("%s has the same settings and seed as %s, and is the only one of them that counts as a seed", row.title(), strings.Join(row.twins, " and ")))
		}
		caveats = append(caveats, install.ROMWarnings(row.Identity().ROM)...)
	}
	slices.Sort(caveats)
	return slices.Concat(slices.Compact(caveats),
		lacking(rows, CurvesFile, "learning curves", func(r Row) (int, float64) { return len(r.Curve), r.Episodes }),
		lacking(rows, ScoresFile, "test games", func(r Row) (int, float64) { return len(r.TestGames), float64(r.Config.TestGames) }))
}

func (r Row) title() string { return cmp.Or(r.source, r.Name) }

// lacking names the runs of a table that have fewer rows in another than they should.
func lacking(rows []Row, file, what string, count func(Row) (found int, wanted float64)) []string {
	var names []string
	anyFound := false
	for _, row := range rows {
		found, wanted := count(row)
		anyFound = anyFound || found > 0
		switch name := cmp.Or(row.Name, row.source); {
		case row.source == "":
		case found == 0:
			names = append(names, name)
		case float64(found) < wanted:
			names = append(names, fmt.Sprintf("%s (it has %d of %.0f rows)", name, found, wanted))
		}
	}
	const fewNames = 10
	switch {
	case len(names) == 0:
		return nil
	case !anyFound && len(names) > fewNames:
		return []string{fmt.Sprintf("%s lacks the %s of every run", file, what)}
	}
	return []string{fmt.Sprintf("%s lacks the %s of %s", file, what, strings.Join(names, ", "))}
}
