package ledger

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/breakout/breakout/internal/sys/infile"
	"github.com/breakout/breakout/internal/sys/table"
)

// The tables beside runs.csv. Their column `run` is a row's Name.
const (
	CurvesFile = "curves.csv"
	ScoresFile = "scores.csv"
)

const maxDetailBytes = 1 << 30

// Episode is a row of curves.csv. What is unknown is NaN.
type Episode struct {
	Number, Steps, Epsilon, Games, Score, Loss, MeanQ float64
	// At the episode's start: from the run's last values, and from their fitted limits.
	WeightDistance, QDistance, WeightLimitDistance, QLimitDistance float64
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
type TestGame struct{ Index, Score float64 }

func (g *TestGame) numbers() []numberColumn {
	return []numberColumn{{"game", &g.Index}, {"score", &g.Score}}
}

// detail is a pointer to a row of one of the two tables.
type detail[T any] interface {
	*T
	numbers() []numberColumn
}

// readDetails returns a table's rows by run. A sweep of the first release has no such table.
func readDetails[T any, P detail[T]](path string) (map[string][]T, error) {
	data, err := infile.Read(path, "table", maxDetailBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	lines, err := table.Parse(infile.Text(data), "format", "run", "score")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	byRun := map[string][]T{}
	for _, line := range lines {
		var row T
		if err := readNumbers(line, P(&row).numbers()); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		run, _ := line.Text("run")
		byRun[run] = append(byRun[run], row)
	}
	return byRun, nil
}

func writeDetails[T any, P detail[T]](path string, runs []Row, details func(Row) []T) error {
	header := []string{"format", "run"}
	for _, column := range P(new(T)).numbers() {
		header = append(header, column.name)
	}
	lines := [][]string{header}
	for _, run := range runs {
		for _, row := range details(run) {
			cells := []string{format, run.Name}
			for _, column := range P(&row).numbers() {
				cells = append(cells, column.String())
			}
			lines = append(lines, cells)
		}
	}
	return writeCSV(path, lines)
}

func attachDetails(dir string, rows []Row) error {
	curves, curvesErr := readDetails[Episode](filepath.Join(dir, CurvesFile))
	games, gamesErr := readDetails[TestGame](filepath.Join(dir, ScoresFile))
	for i := range rows {
		rows[i].Curve = curves[rows[i].Name]
		rows[i].TestGames = games[rows[i].Name]
	}
	return errors.Join(curvesErr, gamesErr)
}
