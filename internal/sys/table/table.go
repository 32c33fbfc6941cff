// Package table reads CSV files by column name, also after a person or a spreadsheet has saved them.
package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/breakout/breakout/internal/sys/settings"
)

// Table is the rows under a header.
type Table struct {
	Header []string // as it is spelt in the file
	Rows   []Row

	asked       map[string]int // the places of the columns that were asked for, or -1
	decimalMark byte           // 0 if the file does not tell
}

// Row is one line of a table.
type Row struct {
	Line  int
	Cells []string // as many as the header has
	table *Table
}

// maxTitleLines is how far down the header may be: under a title, or a spreadsheet's `sep=;`.
const maxTitleLines = 20

// Parse reads a table whose header names the required columns, of which there must be at least one.
// Letter case, spaces, dashes and underscores in a name do not matter.
func Parse(text string, required ...string) (*Table, error) {
	offset, linesAbove, separator, err := findHeader(text, required)
	if err != nil {
		return nil, err
	}
	t := &Table{}
	reader := newReader(text[offset:], separator)
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf("line %d: %w; put that cell in quotes, and double any quote within it", linesAbove+syntax.StartLine, syntax.Err)
		}
		line, _ := reader.FieldPos(0)
		if err := t.add(linesAbove+line, trimmed(cells)); err != nil {
			return nil, err
		}
	}
	t.decimalMark = findDecimalMark(t.Rows, separator)
	return t, nil
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

func trimmed(cells []string) []string {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}

// findHeader looks for the first line that has the required names, under any usual separator.
func findHeader(text string, required []string) (offset, linesAbove int, separator rune, err error) {
	lacking := required
	for line := range strings.Lines(text) {
		for _, separator := range ",;\t|" {
			cells, _ := newReader(line, separator).Read() // what is not CSV is not the header
			absent := slices.DeleteFunc(slices.Clone(required), func(name string) bool {
				return slices.ContainsFunc(cells, func(cell string) bool { return settings.Fold(cell) == settings.Fold(name) })
			})
			if len(absent) == 0 {
				return offset, linesAbove, separator, nil
			}
			if len(absent) < len(lacking) {
				lacking = absent
			}
		}
		offset += len(line)
		linesAbove++
		if linesAbove > maxTitleLines {
			break
		}
	}
	return 0, 0, 0, fmt.Errorf("it needs a header, near its top, with the column %s", lacking[0])
}

func blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}

func (t *Table) add(line int, cells []string) error {
	width := len(t.Header)
	switch {
	case t.Header == nil:
		return t.setHeader(cells)
	case blank(cells), slices.Equal(cells, t.Header): // as where two tables were joined
		return nil
	case len(cells) < width || !blank(cells[width:]):
		return fmt.Errorf("line %d has %d cells, and the header has %d", line, len(cells), width)
	}
	t.Rows = append(t.Rows, Row{line, cells[:width], t})
	return nil
}

func (t *Table) setHeader(names []string) error {
	t.Header = names
	t.asked = map[string]int{}
	places := map[string]int{}
	for i, name := range names {
		folded := settings.Fold(name)
		if first, twice := places[folded]; twice && folded != "" {
			return fmt.Errorf("the columns %.64q and %.64q mean the same: remove or rename one", names[first], name)
		}
		places[folded] = i
	}
	return nil
}

// Column returns the place of a column, and whether there is one.
func (t *Table) Column(name string) (int, bool) {
	i, asked := t.asked[name]
	if !asked {
		i = slices.IndexFunc(t.Header, func(heading string) bool { return settings.Fold(heading) == settings.Fold(name) })
		t.asked[name] = i
	}
	return i, i >= 0
}

// Others returns the places of the columns that are not among the named ones. One with neither a
// name nor a value, as spreadsheets leave, does not count.
func (t *Table) Others(names []string) (places []int) {
	for i, heading := range t.Header {
		named := slices.ContainsFunc(names, func(name string) bool { return settings.Fold(name) == settings.Fold(heading) })
		used := heading != "" || slices.ContainsFunc(t.Rows, func(r Row) bool { return r.Cells[i] != "" })
		if used && !named {
			places = append(places, i)
		}
	}
	return places
}

// Guard keeps a spreadsheet from taking a cell of text for a formula.
func Guard(text string) string {
	if strings.IndexAny(strings.TrimLeft(text, " "), "=+-@\t\r'") == 0 {
		return "'" + text
	}
	return text
}

// Unguard undoes Guard.
func Unguard(cell string) string { return strings.TrimPrefix(cell, "'") }

// Text returns a cell, and whether there is such a column.
func (r Row) Text(column string) (string, bool) {
	i, ok := r.table.Column(column)
	if !ok {
		return "", false
	}
	return r.Cells[i], true
}
