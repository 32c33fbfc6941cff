package rundir

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/breakout/breakout/internal/sys/infile"
	"github.com/breakout/breakout/internal/sys/table"
)

// Positions are the logs' lengths in bytes. A checkpoint stores them, and resuming cuts the logs back
// to them, so that no row is lost or repeated.
type Positions [len(logFiles)]int64

// Rows numbers the rows that the CSV logs had at a checkpoint. By them, a log is put right that an
// editor or a spreadsheet has saved since.
type Rows struct{ Episodes, Games, Evals []int }

// A rewind is how one log gets back to the checkpoint: by a cut, after a rewrite if it was changed.
type rewind struct {
	length  int64 // 0 starts the log anew
	rewrite []byte
}

// planRewinds changes no file, so that a log which cannot be put right leaves all as it was.
func (d *Dir) planRewinds(at Positions, rows Rows) (plan [len(logFiles)]rewind, err error) {
	numbers := map[int][]int{episodesLog: rows.Episodes, gamesLog: rows.Games, evalsLog: rows.Evals}
	for log, name := range logFiles {
		info, statErr := d.Stat(name)
		whole := statErr == nil && info.Size() >= at[log]
		wanted, isCSV := numbers[log]
		switch {
		case at[log] == 0, isCSV && len(wanted) == 0:
		case isCSV && statErr == nil:
			if plan[log], err = d.planCSV(log, at[log], wanted); err != nil {
				return plan, fmt.Errorf("%s has changed since the checkpoint: %w; %s", d.File(name), err, d.startAgain())
			}
		case whole:
			plan[log].length = at[log]
		case log == eventsLog, log == qValuesLog: // the run can do without them, and people do clear them away
		default:
			return plan, fmt.Errorf("%s is missing or shorter than at the checkpoint: %s", d.File(name), d.startAgain())
		}
	}
	return plan, nil
}

func (d *Dir) planCSV(log int, length int64, wanted []int) (rewind, error) {
	data, err := d.Read(logFiles[log], "log", maxResumedLogBytes)
	if err != nil {
		return rewind{}, err
	}
	if int64(len(data)) >= length && asWritten(data[:length], csvHeaders[log], wanted) {
		return rewind{length: length}, nil
	}
	text := infile.Text(data)
	rewrite, err := rebuild(text, csvHeaders[log], wanted)
	if err != nil { // perhaps for a last row that a kill left half written
		rewrite, err = rebuild(text[:strings.LastIndex(text, "\n")+1], csvHeaders[log], wanted)
	}
	return rewind{int64(len(rewrite)), rewrite}, err
}

// asWritten reports whether data is the header and the wanted rows, in the form that we write.
func asWritten(data []byte, header string, wanted []int) bool {
	rows, ok := bytes.CutPrefix(data, []byte(header))
	commas := strings.Count(header, ",")
	for _, number := range wanted {
		row, rest, ended := bytes.Cut(rows, []byte("\n"))
		ok = ok && ended && bytes.HasPrefix(row, []byte(strconv.Itoa(number)+",")) &&
			bytes.Count(row, []byte(",")) == commas && !bytes.ContainsAny(row, "\"\r")
		rows = rest
	}
	return ok && len(rows) == 0
}

// rebuild writes the wanted rows of a table in our own form.
func rebuild(text, header string, wanted []int) ([]byte, error) {
	columns := strings.Split(strings.TrimSpace(header), ",")
	t, err := table.Parse(text, columns...)
	if err != nil {
		return nil, err
	}
	if own := t.Others(columns); len(own) > 0 && t.Header[own[0]] != "" {
		return nil, fmt.Errorf("its column %.64q is not the run's and would be lost, so keep that in a copy and take it out here", t.Header[own[0]])
	}
	byNumber := map[float64]table.Row{}
	for _, row := range slices.Backward(t.Rows) {
		number, err := row.Number(columns[0])
		if err != nil {
			return nil, err
		}
		byNumber[number] = row
	}
	rebuilt := []byte(header)
	for _, number := range wanted {
		row, ok := byNumber[float64(number)]
		if !ok {
			return nil, fmt.Errorf("it is shorter than at the checkpoint, with no row for %s %d", columns[0], number)
		}
		if rebuilt, err = appendRow(rebuilt, row, columns); err != nil {
			return nil, err
		}
	}
	return rebuilt, nil
}

func appendRow(to []byte, row table.Row, columns []string) ([]byte, error) {
	cells := make([]string, len(columns))
	for i, column := range columns {
		text, _ := row.Text(column)
		if cells[i] = strings.ToLower(text); cells[i] == "true" || cells[i] == "false" {
			continue
		}
		if _, err := row.Number(column); err != nil {
			return nil, err
		}
		cells[i], _ = row.Plain(column) // Number has read it
	}
	return append(to, strings.Join(cells, ",")+"\n"...), nil
}
