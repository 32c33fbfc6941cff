package ledger

import (
	"math"
	"path/filepath"

	"github.com/breakout/breakout/internal/run/rundir"
)

// FromRun makes the row of a finished run.
func FromRun(dir *rundir.Dir, result *rundir.Result) (Row, error) {
	const scoreDigits, rateDigits = 4, 8
	row := Row{
		Name: filepath.Base(dir.Path), Config: dir.Config, Init: dir.Manifest.Init,
		Version: dir.Manifest.Version, StopReason: result.StopReason,
		Steps: float64(result.Steps), Episodes: float64(result.Episodes), Games: float64(result.Games),
		Seconds:   rounded(&result.Seconds, 1),
		TestScore: rounded(&result.Test.Mean, scoreDigits), TestStd: rounded(&result.Test.Std, scoreDigits),
		QRate: rounded(result.QRate, rateDigits), QRateR2: rounded(result.QRateR2, scoreDigits),
		WeightRate: rounded(result.WeightRate, rateDigits), WeightRateR2: rounded(result.WeightRateR2, scoreDigits),
	}
	for index, score := range result.Test.Scores {
		row.TestGames = append(row.TestGames, TestGame{Index: float64(index), Score: float64(score)})
	}
	var err error
	row.Curve, err = readCurve(dir)
	return row, err
}

func rounded(value *float64, digits int) float64 {
	if value == nil {
		return math.NaN()
	}
	scale := math.Pow10(digits)
	return math.Round(*value*scale) / scale
}

func readCurve(dir *rundir.Dir) ([]Episode, error) {
	log, err := dir.Columns(rundir.EpisodesFile, "episode", "steps", "epsilon", "games", "score", "loss", "mean_q")
	if err != nil {
		return nil, err
	}
	distances, err := dir.OptionalColumns(rundir.DistancesFile, "distance", "q_distance", "weight_limit_distance", "q_limit_distance")
	if err != nil {
		return nil, err
	}
	distance := func(column string, i int) float64 {
		if i >= len(distances[column]) {
			return math.NaN()
		}
		return distances[column][i]
	}
	const epsilonDigits = 10
	curve := make([]Episode, len(log["episode"]))
	for i := range curve {
		curve[i] = Episode{
			Number: log["episode"][i], Steps: log["steps"][i], Epsilon: rounded(&log["epsilon"][i], epsilonDigits), Games: log["games"][i],
			Score: log["score"][i], Loss: log["loss"][i], MeanQ: log["mean_q"][i],
			WeightDistance: distance("distance", i), QDistance: distance("q_distance", i),
			WeightLimitDistance: distance("weight_limit_distance", i), QLimitDistance: distance("q_limit_distance", i),
		}
	}
	return curve, nil
}
