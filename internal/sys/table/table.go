// Package table reads CSV files by column name, also after a spreadsheet has saved them.
package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Row is one line of a table.
type Row struct {
	Line    int
	columns map[string]int
	cells   []string
}

// Parse returns the rows under the header, which must name the required columns.
func Parse(text string, required ...string) (rows []Row, err error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.FieldsPerRecord = -1
	header, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	for _, separator := range ";\t" {
		if strings.Count(header, string(separator)) > strings.Count(header, string(reader.Comma)) {
			reader.Comma = separator
		}
	}
	var columns map[string]int
	width := 0
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		line, _ := reader.FieldPos(0)
		switch {
		case !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }):
		case columns == nil:
			columns, width = map[string]int{}, len(cells)
			for i, name := range cells {
				columns[strings.ReplaceAll(strings.ToLower(name), " ", "_")] = i
			}
		case len(cells) != width:
			return nil, fmt.Errorf("line %d has %d cells, and the header has %d", line, len(cells), width)
		default:
			rows = append(rows, Row{line, columns, cells})
		}
	}
	for _, name := range required {
		if _, ok := columns[name]; !ok {
			return nil, fmt.Errorf("its first line must be a header with the column %s", name)
		}
	}
	return rows, nil
}

// Text returns a cell, and whether there is such a column.
func (r Row) Text(column string) (string, bool) {
	i, ok := r.columns[column]
	if !ok {
		return "", false
	}
	return r.cells[i], true
}

// Number returns a cell's value, which is NaN for a missing value or an absent column.
func (r Row) Number(column string) (float64, error) {
	text, _ := r.Text(column)
	if text == "" || text == "NA" || strings.EqualFold(text, "NaN") {
		return math.NaN(), nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !(math.Abs(value) < 1e100) {
		return 0, fmt.Errorf("line %d: %s is %.40q; write a plain number, with a decimal point", r.Line, column, text)
	}
	return value, nil
}
