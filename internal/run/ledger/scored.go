package ledger

// This file keeps the table of `eval --out`, which has a row for each model that has played its games.

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/sys/table"
)

// Scored is a model's result.
type Scored struct {
	Name string `json:"name"`
	*eval.Result
	TrainingSeed *int `json:"training_seed,omitempty"`

	own []cell
}

// resultColumn has the whole result as JSON, which a spreadsheet leaves as it is. The others are made from it.
const resultColumn = "result"

func (s Scored) cells() []cell {
	r := s.Result
	known := func(value *float64) *float64 { return cmp.Or(value, new(math.NaN())) }
	whole := func(value *int) *float64 {
		if value == nil {
			return known(nil)
		}
		return new(float64(*value))
	}
	ends := cmp.Or(r.CI95, &[2]float64{math.NaN(), math.NaN()})
	result, _ := json.Marshal(r) // its numbers are finite
	all := cells(
		[]textColumn{{"name", new(table.Guard(s.Name))}, {"game", &r.Game}},
		[]numberColumn{
			{"training_seed", whole(s.TrainingSeed)}, {"model_steps", whole(r.ModelSteps)}, {"games", whole(new(len(r.Scores)))},
			{"mean", &r.Mean}, {"ci95_low", &ends[0]}, {"ci95_high", &ends[1]}, {"std", &r.Std}, {"median", &r.Median}, {"iqm", &r.IQM},
			{"human_normalised", known(r.HumanNormalised)}, {"truncated", whole(&r.Truncated)},
		})
	all = append(all, cell{"protocol", r.Protocol.String()}, cell{"model_sha256", r.ModelSHA256}, cell{"version", r.Version}, cell{resultColumn, string(result)})
	return append(all, s.own...)
}

func scoredColumns() []string { return names(Scored{Result: &eval.Result{}}.cells()) }

// IsScores reports whether a file starts as such a table does, also after a spreadsheet has saved it.
func IsScores(start []byte) bool {
	start = bytes.ReplaceAll(start, []byte{0}, nil) // as in UTF-16
	return bytes.Contains(start, []byte("training_seed")) && bytes.Contains(start, []byte("model_sha256"))
}

// A Scoreboard is such a table.
type Scoreboard struct {
	dir  *folder.Folder
	name string
	Rows []Scored
}

// OpenScoreboard reads the table at a path, or starts one. It writes it too, so that no games are lost over a folder that is read-only.
func OpenScoreboard(path string) (*Scoreboard, error) {
	dir, err := folder.Open(filepath.Dir(path))
	if err != nil {
		return nil, folder.Explain(path, err)
	}
	b := &Scoreboard{dir: dir, name: filepath.Base(path)}
	if err := b.Add(); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// Close lets go of the table's folder.
func (b *Scoreboard) Close() { b.dir.Close() }

// Add reads the table again, in case someone has changed it, and replaces it with one that has the rows too.
func (b *Scoreboard) Add(rows ...Scored) error {
	b.Rows = nil
	if err := readFile(b.dir, b.name, maxDetailBytes, b.parse); err != nil {
		return err
	}
	b.Rows = append(b.Rows, rows...)
	var lines [][]cell
	for _, row := range b.Rows {
		lines = append(lines, row.cells())
	}
	return writeFile(b.dir, b.name, scoredColumns(), lines)
}

func (b *Scoreboard) parse(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	s, err := parseSheet(data, scoredColumns(), "name", resultColumn)
	if err != nil {
		return err
	}
	for _, line := range s.Rows {
		row, seed, result := Scored{own: s.ownCells(line)}, math.NaN(), ""
		if err := readColumns(line, []textColumn{{"name", &row.Name}, {resultColumn, &result}}, []numberColumn{{"training_seed", &seed}}); err != nil {
			return err
		}
		if json.Unmarshal([]byte(result), &row.Result) != nil || row.Result == nil || len(row.Scores) == 0 {
			return fmt.Errorf("line %d has no whole %s: remove that line, and its model is played again", line.Line, resultColumn)
		}
		if row.Name = table.Unguard(row.Name); !math.IsNaN(seed) {
			row.TrainingSeed = new(int(seed))
		}
		b.Rows = append(b.Rows, row)
	}
	return nil
}

// Has reports whether a row is in the table under its name.
func (b *Scoreboard) Has(row Scored) bool {
	return slices.ContainsFunc(b.Rows, func(kept Scored) bool {
		return kept.Name == strings.TrimSpace(row.Name) && GamesOf(kept.Result) == GamesOf(row.Result)
	})
}

// Games is all that fixes a result.
type Games struct {
	SHA256, Game, ROM string
	Protocol          eval.Protocol
	Assumptions       string // they have the scale of its pixels
}

// GamesOf tells which games a result is of.
func GamesOf(r *eval.Result) Games {
	return Games{r.ModelSHA256, r.Game, r.ROM, r.Protocol, strings.Join(r.Assumptions, "\n")}
}
