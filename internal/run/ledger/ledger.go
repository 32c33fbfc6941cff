// Package ledger keeps runs.csv: one row for each finished run of a sweep, with all its settings.
package ledger

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/sys/infile"
	"github.com/breakout/breakout/internal/sys/outfile"
	"github.com/breakout/breakout/internal/sys/table"
)

// File is the ledger's name in a sweep's folder.
const File = "runs.csv"

const (
	format   = "1"
	maxBytes = 16 << 20
)

// Row is one run. Its Config is its identity.
type Row struct {
	Name, Grid          string
	Config              config.Config
	Version, StopReason string
	// NaN where unknown.
	Steps, Episodes, Games, Seconds, TestScore, TestStd float64
	Rate, QRate, QRateR2, WeightRate, WeightRateR2      float64

	Curve     []Episode
	TestGames []TestGame
}

type textColumn struct {
	name  string
	value *string
}

type numberColumn struct {
	name  string
	value *float64
}

// String is the cell, which is empty for NaN.
func (c numberColumn) String() string {
	if math.IsNaN(*c.value) {
		return ""
	}
	return strconv.FormatFloat(*c.value, 'f', -1, 64)
}

func (r *Row) texts() []textColumn {
	return []textColumn{{"run", &r.Name}, {"grid", &r.Grid}, {"version", &r.Version}, {"stop_reason", &r.StopReason}}
}

func (r *Row) numbers() []numberColumn {
	return []numberColumn{
		{"steps", &r.Steps}, {"episodes_done", &r.Episodes}, {"games", &r.Games}, {"seconds", &r.Seconds},
		{"test_score", &r.TestScore}, {"test_std", &r.TestStd}, {"rate", &r.Rate},
		{"q_rate", &r.QRate}, {"q_rate_r2", &r.QRateR2}, {"weight_rate", &r.WeightRate}, {"weight_rate_r2", &r.WeightRateR2},
	}
}

// Read returns the rows in a sweep's folder, which may have none yet.
func Read(dir string) ([]Row, error) {
	path := filepath.Join(dir, File)
	data, err := infile.Read(path, "table of runs", maxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	rows, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return rows, attachDetails(dir, rows)
}

// readNumbers checks a line's format, and fills in the columns from it.
func readNumbers(line table.Row, columns []numberColumn) (err error) {
	if found, _ := line.Text("format"); strings.TrimSuffix(found, ".0") != format {
		return fmt.Errorf("line %d has format %.20q, and this build reads %s", line.Line, found, format)
	}
	for _, column := range columns {
		if *column.value, err = line.Number(column.name); err != nil {
			return err
		}
	}
	return nil
}

func parse(data []byte) (rows []Row, err error) {
	lines, err := table.Parse(infile.Text(data), "format", "seed", "steps", "test_score")
	if err != nil {
		return nil, err
	}
	for _, line := range lines {
		var row Row
		if err := readNumbers(line, row.numbers()); err != nil {
			return nil, err
		}
		for _, column := range row.texts() {
			*column.value, _ = line.Text(column.name)
		}
		// A setting without a column has its default.
		values := config.Default().Values()
		for key := range values {
			if text, ok := line.Text(key); ok {
				values[key] = text
			}
		}
		if row.Config, err = config.Build(values); err != nil {
			return nil, fmt.Errorf("line %d: %w", line.Line, err)
		}
		rows = append(rows, row)
	}
	return Merge(rows), nil
}

// Merge orders the rows and keeps the first of those with equal settings, which are one run.
func Merge(rows []Row) []Row {
	seen := map[config.Config]bool{}
	rows = slices.DeleteFunc(slices.Clone(rows), func(r Row) bool {
		defer func() { seen[r.Config] = true }()
		return seen[r.Config]
	})
	slices.SortStableFunc(rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.Grid, b.Grid), cmp.Compare(a.Config.BufferSize, b.Config.BufferSize),
			cmp.Compare(a.Config.EpsilonStart, b.Config.EpsilonStart), cmp.Compare(a.Config.Seed, b.Config.Seed))
	})
	return rows
}

// Write replaces the ledger in a sweep's folder. A run counts as done once it is in runs.csv, so
// that is written last.
func Write(dir string, rows []Row) error {
	if err := writeDetails(filepath.Join(dir, CurvesFile), rows, func(r Row) []Episode { return r.Curve }); err != nil {
		return err
	}
	if err := writeDetails(filepath.Join(dir, ScoresFile), rows, func(r Row) []TestGame { return r.TestGames }); err != nil {
		return err
	}
	header, _ := new(Row).cells()
	lines := [][]string{header}
	for _, row := range rows {
		_, cells := row.cells()
		lines = append(lines, cells)
	}
	return writeCSV(filepath.Join(dir, File), lines)
}

func writeCSV(path string, lines [][]string) error {
	return outfile.Write(path, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(lines) })
}

func (r *Row) cells() (names, cells []string) {
	add := func(name, cell string) { names, cells = append(names, name), append(cells, cell) }
	add("format", format)
	for _, column := range r.texts() {
		add(column.name, *column.value)
	}
	for _, column := range r.numbers() {
		add(column.name, column.String())
	}
	for _, f := range r.Config.Fields() {
		add(f.Key, f.String())
	}
	return names, cells
}
