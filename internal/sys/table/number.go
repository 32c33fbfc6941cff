package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// notations has the form of a number under each decimal mark. The other mark may group thousands.
var notations = map[byte]*regexp.Regexp{
	'.': regexp.MustCompile(`^[+-]?([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d*)?([eE][+-]?\d+)?$`),
	',': regexp.MustCompile(`^[+-]?([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d*)?([eE][+-]?\d+)?$`),
}

// otherSigns are the typographer's minus, and what groups thousands without doubt.
var otherSigns = strings.NewReplacer("−", "-", " ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "")

// readings returns a cell in plain form under a decimal point and under a decimal comma. A reading
// is empty if the cell is no number that way.
func readings(cell string) (withPoint, withComma string) {
	cell = otherSigns.Replace(cell)
	if notations['.'].MatchString(cell) {
		withPoint = strings.ReplaceAll(cell, ",", "")
	}
	if notations[','].MatchString(cell) {
		withComma = strings.Replace(strings.ReplaceAll(cell, ".", ""), ",", ".", 1)
	}
	return withPoint, withComma
}

// findDecimalMark goes by the cells that can be read in only one way.
func findDecimalMark(rows []Row, separator rune) byte {
	const rowsLookedAt = 200
	var points, commas bool
	for _, row := range rows[:min(len(rows), rowsLookedAt)] {
		for _, cell := range row.Cells {
			withPoint, withComma := readings(cell)
			points = points || withPoint != "" && withComma == ""
			commas = commas || withComma != "" && withPoint == ""
		}
	}
	switch {
	case commas && !points:
		return ','
	case !commas && (points || separator == ','):
		return '.'
	}
	return 0
}

// missingValues are what R, pandas and spreadsheets write for none.
var missingValues = []string{"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}

// Plain returns a cell with a decimal point and without thousands marks, if it is a number, and
// otherwise as it is.
func (r Row) Plain(column string) (string, error) {
	cell, _ := r.Text(column)
	if strings.Trim(cell, "0123456789") == "" || r.table.decimalMark == '.' && strings.Trim(cell, "0123456789.") == "" {
		return cell, nil // nearly every cell of a large table
	}
	withPoint, withComma := readings(cell)
	switch {
	case withPoint == "" && withComma == "":
		return cell, nil
	case withComma == "" || withPoint == withComma:
		return withPoint, nil
	case withPoint == "" || r.table.decimalMark == ',':
		return withComma, nil
	case r.table.decimalMark == '.':
		return withPoint, nil
	}
	return "", fmt.Errorf("line %d: %s is %.40q, which may be %s or %s: use one decimal mark throughout, and no thousands marks",
		r.Line, column, cell, shortest(withPoint), shortest(withComma))
}

func shortest(number string) string {
	value, _ := strconv.ParseFloat(number, 64) // a number with two readings is a small one
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// Number returns a cell's value, which is NaN for a missing value or an absent column.
func (r Row) Number(column string) (float64, error) {
	text, err := r.Plain(column)
	if err != nil {
		return 0, err
	}
	if slices.Contains(missingValues, strings.ToLower(text)) {
		return math.NaN(), nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !(math.Abs(value) < 1e100) {
		return 0, fmt.Errorf("line %d: %s is %.40q; write a plain number", r.Line, column, text)
	}
	return value, nil
}
