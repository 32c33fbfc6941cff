package ledger

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"strconv"

	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/sys/infile"
	"github.com/breakout/breakout/internal/sys/settings"
	"github.com/breakout/breakout/internal/sys/table"
)

// Each row of each table has its version in this column.
const (
	formatColumn = "format"
	format       = 1
)

// retiredColumn is a measure that stored tables may have. It is kept like a column of the user's,
// and is no slip for q_rate.
const retiredColumn = "rate"

type textColumn struct {
	name  string
	value *string
}

type numberColumn struct {
	name  string
	value *float64
}

// A cell is a value under its column's name.
type cell struct{ column, text string }

// cells are the format, and then the columns. A NaN is an empty cell.
func cells(texts []textColumn, numbers []numberColumn) []cell {
	all := []cell{{formatColumn, strconv.Itoa(format)}}
	for _, column := range texts {
		all = append(all, cell{column.name, *column.value})
	}
	for _, column := range numbers {
		text := ""
		if !math.IsNaN(*column.value) {
			text = strconv.FormatFloat(*column.value, 'f', -1, 64)
		}
		all = append(all, cell{column.name, text})
	}
	return all
}

func names(cells []cell) (all []string) {
	for _, c := range cells {
		all = append(all, c.column)
	}
	return all
}

// readColumns checks a line's format, and fills in the columns from it.
func readColumns(line table.Row, texts []textColumn, numbers []numberColumn) (err error) {
	if found, _ := line.Number(formatColumn); found != format {
		text, _ := line.Text(formatColumn)
		return fmt.Errorf("line %d has format %.20q, and this build reads %d: remove a line that is not a run's, or upgrade breakout", line.Line, text, format)
	}
	for _, column := range texts {
		*column.value, _ = line.Text(column.name)
	}
	for _, column := range numbers {
		if *column.value, err = line.Number(column.name); err != nil {
			return err
		}
	}
	return nil
}

// A sheet is a table that has been read, with the places of the user's own columns.
type sheet struct {
	*table.Table
	own []int
}

// parseSheet refuses a column that looks like a slip for one of ours which is missing. Taking it for
// the user's would give every row that column's default.
func parseSheet(data []byte, ours []string, required ...string) (sheet, error) {
	t, err := table.Parse(infile.Text(data), append([]string{formatColumn}, required...)...)
	if err != nil {
		return sheet{}, err
	}
	s := sheet{t, t.Others(ours)}
	missing := slices.DeleteFunc(slices.Clone(ours), func(name string) bool {
		_, there := t.Column(name)
		return there
	})
	for _, i := range s.own {
		if meant, slip := settings.Slip(t.Header[i], missing); slip && settings.Fold(t.Header[i]) != retiredColumn {
			return sheet{}, fmt.Errorf("it has a column %.64q and no column %s: correct the name or, if the column is your own, give it one less like that", t.Header[i], meant)
		}
	}
	return s, nil
}

func (s sheet) ownCells(line table.Row) (own []cell) {
	for _, i := range s.own {
		name := s.Header[i]
		if name == "" {
			name = fmt.Sprint("column ", i+1)
		}
		own = append(own, cell{name, line.Cells[i]})
	}
	return own
}

// readFile calls parse, unless the file is not there, and puts the file's name before its error.
func readFile(dir *folder.Folder, name string, maxBytes int64, parse func([]byte) error) error {
	data, err := dir.Read(name, "table", maxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := parse(data); err != nil {
		return fmt.Errorf("%s: %w", dir.File(name), err)
	}
	return nil
}

// writeFile writes lines under our columns, and after those any that only some lines have.
func writeFile(dir *folder.Folder, name string, ours []string, lines [][]cell) error {
	header := slices.Clone(ours)
	for _, line := range lines {
		for _, c := range line[len(ours):] {
			if !slices.Contains(header[len(ours):], c.column) {
				header = append(header, c.column)
			}
		}
	}
	records := [][]string{header}
	for _, line := range lines {
		record := make([]string, len(header))
		for i, c := range line {
			if i >= len(ours) {
				i = slices.Index(header, c.column)
			}
			record[i] = c.text
		}
		records = append(records, record)
	}
	return dir.Write(name, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(records) })
}

// joinOwn fills in the user's cells of a row from those of its duplicate.
func joinOwn(first, second []cell) []cell {
	joined := slices.Clone(first)
	for _, c := range second {
		at := slices.IndexFunc(joined, func(other cell) bool { return other.column == c.column })
		if at < 0 {
			joined = append(joined, c)
		} else if joined[at].text == "" {
			joined[at] = c
		}
	}
	return joined
}
