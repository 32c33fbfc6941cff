package ledger

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/breakout/breakout/internal/sys/folder"
)

const maxDetailBytes = 1 << 30

// Episode is a row of curves.csv. What is unknown is NaN.
type Episode struct {
	Number, Steps, Epsilon, Games, Score, Loss, MeanQ float64
	// At the episode's start: from the run's last values, and from their fitted limits.
	WeightDistance, QDistance, WeightLimitDistance, QLimitDistance float64
	// Only a run's folder has these.
	LiveFeatures, Seconds, RecentScore float64

	users
}

func (e *Episode) numbers() []numberColumn {
	return []numberColumn{
		{"episode", &e.Number}, {"steps", &e.Steps}, {"epsilon", &e.Epsilon}, {"games", &e.Games},
		{"score", &e.Score}, {"loss", &e.Loss}, {"mean_q", &e.MeanQ},
		{"weight_distance", &e.WeightDistance}, {"q_distance", &e.QDistance},
		{"weight_limit_distance", &e.WeightLimitDistance}, {"q_limit_distance", &e.QLimitDistance},
	}
}

// TestGame is a row of scores.csv.
type TestGame struct {
	Index, Score float64

	users
}

func (g *TestGame) numbers() []numberColumn {
	return []numberColumn{{"game", &g.Index}, {"score", &g.Score}}
}

// users holds the user's own cells of a row.
type users struct{ own []cell }

func (u *users) ownCells() *[]cell { return &u.own }

// detail is a pointer to a row of one of the two tables.
type detail[T any] interface {
	*T
	numbers() []numberColumn
	ownCells() *[]cell
}

func detailCells[T any, P detail[T]](run string, row P) []cell {
	return append(cells([]textColumn{{"run", &run}}, row.numbers()), *row.ownCells()...)
}

// readDetails returns a table's rows by run, in the order of their first number, however the user
// has sorted them. A sweep of the first release has no such table.
func readDetails[T any, P detail[T]](dir *folder.Folder, name string) (map[string][]T, error) {
	byRun := map[string][]T{}
	err := readFile(dir, name, maxDetailBytes, func(data []byte) error {
		ours, required := names(detailCells("", P(new(T)))), []string{"run", P(new(T)).numbers()[0].name, "score"}
		s, err := parseSheet(data, ours, required...)
		// A file may be cut short within its header or its last line. Caveats names what is lost.
		switch end := bytes.LastIndexByte(data, '\n') + 1; {
		case bytes.HasPrefix([]byte(strings.Join(ours, ",")), data):
			return nil
		case err != nil && end > 0 && end < len(data):
			s, err = parseSheet(data[:end], ours, required...)
		}
		if err != nil {
			return err
		}
		for _, line := range s.Rows {
			var run string
			var row T
			if err := readColumns(line, []textColumn{{"run", &run}}, P(&row).numbers()); err != nil {
				return err
			}
			*P(&row).ownCells() = s.ownCells(line)
			byRun[run] = append(byRun[run], row)
		}
		return nil
	})
	number := func(row T) float64 { return *P(&row).numbers()[0].value }
	for run, rows := range byRun {
		slices.SortStableFunc(rows, func(a, b T) int { return cmp.Compare(number(a), number(b)) })
		byRun[run] = slices.CompactFunc(rows, func(a, b T) bool { return number(a) == number(b) })
	}
	return byRun, err
}

// writeDetails keeps the rows of runs that runs.csv does not name, as when the user has taken out its
// column `run`.
func writeDetails[T any, P detail[T]](dir *folder.Folder, name string, runs []Row, details func(Row) []T) error {
	unclaimed, err := readDetails[T, P](dir, name)
	if err != nil {
		return err
	}
	var lines [][]cell
	add := func(run string, rows []T) {
		for _, row := range rows {
			lines = append(lines, detailCells(run, P(&row)))
		}
	}
	for _, run := range runs {
		add(run.Name, details(run))
		delete(unclaimed, run.Name)
	}
	for _, run := range slices.Sorted(maps.Keys(unclaimed)) {
		add(run, unclaimed[run])
	}
	return writeFile(dir, name, names(detailCells("", P(new(T)))), lines)
}

func attachDetails(dir *folder.Folder, rows []Row) error {
	curves, curvesErr := readDetails[Episode](dir, CurvesFile)
	games, gamesErr := readDetails[TestGame](dir, ScoresFile)
	for i := range rows {
		rows[i].Curve = curves[rows[i].Name]
		rows[i].TestGames = games[rows[i].Name]
	}
	return errors.Join(curvesErr, gamesErr)
}
