// Package ledger keeps a sweep's tables: runs.csv, with a row for each finished run and all its
// settings, and beside it each run's curve and test games. Columns that a user adds are kept.
package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/sys/table"
)

// The tables. In the last two, the column `run` is a row's Name.
const (
	File       = "runs.csv"
	CurvesFile = "curves.csv"
	ScoresFile = "scores.csv"
)

// Files lists the tables.
var Files = []string{File, CurvesFile, ScoresFile}

// What else a sweep keeps in its folder: the runs that it was asked for, and each one's progress and warnings.
const (
	PlanFile   = "plan.json"
	LogsFolder = "logs"
)

// IsSweep reports whether a folder holds a sweep, or at least its table.
func IsSweep(path string) bool {
	logs, _ := fs.Glob(os.DirFS(path), LogsFolder+"/*-seed*.log") // of a sweep that kept no plan
	return len(logs) > 0 || slices.ContainsFunc([]string{PlanFile, File}, func(name string) bool {
		_, err := os.Stat(filepath.Join(path, name))
		return err == nil
	})
}

const maxBytes = 16 << 20

// Row is one run.
type Row struct {
	Name, Grid          string
	Config              config.Config
	Init                string // the SHA-256 of the model that it began from; a sweep's runs have none
	ROM                 string // its MD5; empty where a table does not tell
	Version, StopReason string
	// NaN where unknown.
	Steps, Episodes, Games, Seconds, TestScore, TestStd float64
	QRate, QRateR2, WeightRate, WeightRateR2            float64

	Curve     []Episode
	TestGames []TestGame
	Folder    *Folder // nil for a row of a table

	own    []cell
	source string   // the file and line that it was read from
	twins  []string // the runs with its identity that it stands for
}

// Identity is all that fixes a run's results.
type Identity struct {
	Config    config.Config
	Init, ROM string
}

// Identity takes a row that names no ROM to be on the usual one.
func (r Row) Identity() Identity {
	return Identity{r.Config, r.Init, cmp.Or(r.ROM, install.UsualROM(r.Config.Game))}
}

func (r *Row) texts() []textColumn {
	return []textColumn{{"run", &r.Name}, {"grid", &r.Grid}, {"version", &r.Version}, {"rom_md5", &r.ROM}, {"stop_reason", &r.StopReason}}
}

func (r *Row) numbers() []numberColumn {
	return []numberColumn{
		{"steps", &r.Steps}, {"episodes_done", &r.Episodes}, {"games", &r.Games}, {"seconds", &r.Seconds},
		{"test_score", &r.TestScore}, {"test_std", &r.TestStd},
		{"q_rate", &r.QRate}, {"q_rate_r2", &r.QRateR2}, {"weight_rate", &r.WeightRate}, {"weight_rate_r2", &r.WeightRateR2},
	}
}

func (r *Row) cells() []cell {
	all := cells(r.texts(), r.numbers())
	for _, f := range r.Config.Fields() {
		all = append(all, cell{f.Key, f.String()})
	}
	return append(all, r.own...)
}

// ReadPath is Read for a folder that may not exist.
func ReadPath(path string) ([]Row, error) {
	dir, err := folder.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%w: name a sweep's folder", err)
	}
	defer dir.Close()
	return Read(dir)
}

// Read returns the rows in a sweep's folder, which may have none yet.
func Read(dir *folder.Folder) (rows []Row, err error) {
	err = readFile(dir, File, maxBytes, func(data []byte) (err error) {
		rows, err = parse(data)
		return err
	})
	if err != nil {
		return nil, err
	}
	for i := range rows {
		rows[i].source = dir.File(File) + " " + rows[i].source
	}
	return rows, attachDetails(dir, rows)
}

func parse(data []byte) (rows []Row, err error) {
	s, err := parseSheet(data, names(new(Row).cells()), "seed", "steps", "test_score")
	if err != nil {
		return nil, err
	}
	for _, line := range s.Rows {
		row := Row{own: s.ownCells(line), source: fmt.Sprint("line ", line.Line)}
		if err := readColumns(line, row.texts(), row.numbers()); err != nil {
			return nil, err
		}
		if row.Config, err = readConfig(line); err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return Join(rows)
}

// readConfig gives a setting without a column its default.
func readConfig(line table.Row) (config.Config, error) {
	values := config.Values{}
	for _, f := range new(config.Config).Fields() {
		text, there := line.Text(f.Key)
		if !there {
			continue
		}
		if text == "" {
			return config.Config{}, fmt.Errorf("line %d: %s is empty, so the run's settings are unknown: fill it in, or remove the line", line.Line, f.Key)
		}
		if !f.IsText() {
			var err error
			if text, err = line.Plain(f.Key); err != nil {
				return config.Config{}, err
			}
			// The table has told what a point means, so 32.000 has one reading.
			if whole, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(whole) < 1000 {
				text = strconv.FormatFloat(whole, 'g', -1, 64)
			}
		}
		values[f.Key] = text
	}
	c, err := config.Build(values)
	if err != nil {
		return c, fmt.Errorf("line %d: %w", line.Line, err)
	}
	return c, nil
}

// Join is Merge for rows from tables. Equal settings give equal results, so it refuses two that differ.
func Join(rows []Row) ([]Row, error) {
	first := map[Identity]*Row{}
	for i := range rows {
		row := &rows[i]
		other, seen := first[row.Identity()]
		if !seen {
			first[row.Identity()] = row
		} else if column := other.disagreement(row); column != "" {
			return nil, fmt.Errorf("%s and %s have the same settings, but differ in %s: restore the column that told them apart, or remove one",
				other.source, row.source, column)
		}
	}
	return Merge(rows), nil
}

// disagreement names a result that is known for both rows, and differs by more than rounding.
func (r *Row) disagreement(other *Row) string {
	others := other.numbers()
	for i, column := range r.numbers() {
		if column.value != &r.Seconds && math.Abs(*column.value-*others[i].value) > 1e-6 {
			return column.name
		}
	}
	return ""
}

// Merge orders the rows, and makes one of those with one identity, which are one run. That is the
// first, or a later one if it tells more.
func Merge(rows []Row) (merged []Row) {
	places := map[Identity]int{}
	for _, row := range rows {
		at, seen := places[row.Identity()]
		if !seen {
			places[row.Identity()] = len(merged)
			merged = append(merged, row)
			continue
		}
		kept, twin := merged[at], row
		if len(row.Curve) > len(kept.Curve) || math.IsNaN(kept.TestScore) && !math.IsNaN(row.TestScore) {
			kept, twin = row, kept
		}
		kept.own = joinOwn(merged[at].own, row.own)
		kept.twins = slices.Concat(kept.twins, twin.twins, []string{twin.title()})
		merged[at] = kept
	}
	slices.SortStableFunc(merged, func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.Grid, b.Grid), cmp.Compare(a.Config.BufferSize, b.Config.BufferSize),
			cmp.Compare(a.Config.EpsilonStart, b.Config.EpsilonStart), cmp.Compare(a.Config.Seed, b.Config.Seed))
	})
	return merged
}

// Write replaces the tables in a sweep's folder. A run counts as done once it is in runs.csv, so
// that is written last.
func Write(dir *folder.Folder, rows []Row) error {
	if err := writeDetails(dir, CurvesFile, rows, func(r Row) []Episode { return r.Curve }); err != nil {
		return err
	}
	if err := writeDetails(dir, ScoresFile, rows, func(r Row) []TestGame { return r.TestGames }); err != nil {
		return err
	}
	var lines [][]cell
	for _, row := range rows {
		lines = append(lines, row.cells())
	}
	return writeFile(dir, File, names(new(Row).cells()), lines)
}
