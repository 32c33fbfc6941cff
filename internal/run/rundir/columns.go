package rundir

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/breakout/breakout/internal/sys/infile"
	"github.com/breakout/breakout/internal/sys/table"
)

const maxLogBytes = 256 << 20

// Columns reads some columns of one of the run's CSV files. An empty cell is NaN.
func (d *Dir) Columns(file string, names ...string) (map[string][]float64, error) {
	return d.columns(file, names, names)
}

// OptionalColumns is Columns for a file that may be missing, or lack any but the first.
func (d *Dir) OptionalColumns(file string, names ...string) (map[string][]float64, error) {
	if !d.Has(file) {
		return nil, nil
	}
	return d.columns(file, names, names[:1])
}

func (d *Dir) columns(file string, names, required []string) (map[string][]float64, error) {
	data, err := d.Read(file, "log", maxLogBytes)
	text := infile.Text(data)
	if !d.Has(ResultFile) {
		text = text[:strings.LastIndex(text, "\n")+1] // the last row may be half written
		if text == "" && (err == nil || errors.Is(err, fs.ErrNotExist) && !d.Has(CheckpointFile)) {
			return map[string][]float64{}, nil // the run has not got as far as the header
		}
	}
	if err != nil {
		return nil, err
	}
	t, err := table.Parse(text, required...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.File(file), err)
	}
	columns := map[string][]float64{}
	for _, row := range t.Rows {
		for _, name := range names {
			value, err := row.Number(name)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", d.File(file), err)
			}
			columns[name] = append(columns[name], value)
		}
	}
	return columns, nil
}
