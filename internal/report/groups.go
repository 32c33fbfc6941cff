package report

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/stats"
)

// A Group is the runs that share an identity, once their seeds and perhaps more are forgotten.
type Group struct {
	ledger.Identity
	Rows []ledger.Row
}

// GroupRows groups runs by what is left of their settings after forget, which may be nil.
func GroupRows(rows []ledger.Row, forget func(*config.Config)) (groups []Group) {
	places := map[ledger.Identity]int{}
	for _, row := range rows {
		id := row.Identity()
		id.Config.Seed = 0
		if forget != nil {
			forget(&id.Config)
		}
		at, known := places[id]
		if !known {
			at = len(groups)
			places[id] = at
			groups = append(groups, Group{Identity: id})
		}
		groups[at].Rows = append(groups[at].Rows, row)
	}
	return groups
}

// Known lists a measure of the group's runs, for those that have it.
func (g Group) Known(measure func(ledger.Row) float64) (values []float64) {
	for _, row := range g.Rows {
		if value := measure(row); !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	return values
}

// TestScore is a measure of a run.
func TestScore(row ledger.Row) float64 { return row.TestScore }

// Steps is a measure of a run.
func Steps(row ledger.Row) float64 { return row.Steps }

func configsOf(groups []Group) (configs []config.Config) {
	for _, g := range groups {
		configs = append(configs, g.Config)
	}
	return configs
}

// Labels describes each group by the settings, and the start, on which the groups do not all agree.
func Labels(groups []Group) (labels []string) {
	startsVary := slices.ContainsFunc(groups, func(g Group) bool { return g.Init != groups[0].Init })
	for i, differences := range config.Differences(configsOf(groups)) {
		if startsVary {
			differences = append(differences, "from "+startName(groups[i].Init))
		}
		labels = append(labels, config.Describe(differences))
	}
	return labels
}

// releasesVary reports whether a game was played on more than one ROM.
func releasesVary(groups []Group, game string) bool {
	roms := map[string]bool{}
	for _, g := range groups {
		if g.Config.Game == game {
			roms[g.ROM] = true
		}
	}
	return len(roms) > 1
}

func romName(md5 string) string { return fmt.Sprintf("ROM %.8s", md5) }

func intervalCell(ends *[2]float64) string {
	if ends == nil {
		return "–"
	}
	return fmt.Sprintf("%.1f to %.1f", ends[0], ends[1])
}

// startName says what a run began from, given the SHA-256 of its --init.
func startName(init string) string {
	if init == "" {
		return "new weights"
	}
	return fmt.Sprintf("model %.8s", init)
}

// A Summary has a line for each set of settings in a table.
type Summary []SummaryLine

// SummaryLine is the test score of runs that differ only in their seed.
type SummaryLine struct {
	Settings config.Values `json:"settings"` // those that vary
	Init     string        `json:"init_sha256,omitempty"`
	ROM      string        `json:"rom_md5,omitempty"` // only where a game has several
	Seeds    int           `json:"seeds"`
	Mean     float64       `json:"mean"`
	CI95     *[2]float64   `json:"ci95,omitempty"` // it takes two seeds
}

// Summarize sums up the runs that have a test score.
func Summarize(rows []ledger.Row) (summary Summary) {
	groups := sortedGroups(rows)
	varied := config.Varied(configsOf(groups))
	for _, g := range groups {
		scores := g.Known(TestScore)
		if len(scores) == 0 {
			continue
		}
		mean := stats.Mean(scores)
		line := SummaryLine{Settings: config.Values{}, Init: g.Init, Seeds: len(scores), Mean: mean.Mean, CI95: mean.Ends()}
		if releasesVary(groups, g.Config.Game) {
			line.ROM = g.ROM
		}
		values := g.Config.Values()
		for _, key := range varied {
			line.Settings[key] = values[key]
		}
		summary = append(summary, line)
	}
	return summary
}

func sortedGroups(rows []ledger.Row) []Group {
	groups := GroupRows(rows, nil)
	slices.SortFunc(groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(a.Init, b.Init), a.Config.Compare(b.Config), cmp.Compare(a.ROM, b.ROM))
	})
	return groups
}

// Table lays the summary out under a header.
func (s Summary) Table() [][]string {
	if len(s) == 0 {
		return nil
	}
	keys := slices.DeleteFunc(config.Keys(), func(key string) bool { return s[0].Settings[key] == "" })
	header := slices.Clone(keys)
	startsVary := slices.ContainsFunc(s, func(line SummaryLine) bool { return line.Init != s[0].Init })
	if startsVary {
		header = append(header, "Began from")
	}
	romsVary := slices.ContainsFunc(s, func(line SummaryLine) bool { return line.ROM != "" })
	if romsVary {
		header = append(header, "ROM")
	}
	table := [][]string{append(header, "Test score", "95% interval", "Seeds")}
	for _, line := range s {
		var cells []string
		for _, key := range keys {
			cells = append(cells, line.Settings[key])
		}
		if startsVary {
			cells = append(cells, startName(line.Init))
		}
		if romsVary {
			cells = append(cells, fmt.Sprintf("%.8s", cmp.Or(line.ROM, "–")))
		}
		table = append(table, append(cells, fmt.Sprintf("%.1f", line.Mean), intervalCell(line.CI95), strconv.Itoa(line.Seeds)))
	}
	return table
}

func (s Summary) String() string { return alignColumns(s.Table()) }

func alignColumns(table [][]string) string {
	var text bytes.Buffer
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, cells := range table {
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // a buffer never fails
	return text.String()
}
