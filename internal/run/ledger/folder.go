package ledger

import (
	"math"
	"path/filepath"

	"gonum.org/v1/gonum/stat"

	"github.com/breakout/breakout/internal/run/rundir"
)

// Folder is what a run's folder tells beyond the tables.
type Folder struct {
	Manifest rundir.Manifest
	Result   *rundir.Result // nil if the run is unfinished
	Evals    []Episode      // the evaluations during training, with their Steps, Seconds and Score
}

// FromRun makes the row of a run. An unfinished one has no results.
func FromRun(dir *rundir.Dir) (Row, error) {
	result, err := dir.Result()
	if err != nil {
		return Row{}, err
	}
	path, err := filepath.Abs(dir.Path)
	if err != nil {
		return Row{}, err
	}
	row := Row{
		Name: filepath.Base(path), Config: dir.Config, Init: dir.Manifest.Init, ROM: dir.Manifest.ROM, Version: dir.Manifest.Version,
		Folder: &Folder{Manifest: dir.Manifest, Result: result},
	}
	for _, column := range row.numbers() {
		*column.value = math.NaN()
	}
	if result != nil {
		row.setResults(result)
	}
	if row.Folder.Evals, err = readEvals(dir); err != nil {
		return row, err
	}
	row.Curve, err = readCurve(dir)
	return row, err
}

func (r *Row) setResults(result *rundir.Result) {
	const scoreDigits, rateDigits = 4, 8
	r.StopReason = result.StopReason
	r.Steps, r.Episodes, r.Games = float64(result.Steps), float64(result.Episodes), float64(result.Games)
	r.Seconds = rounded(&result.Seconds, 1)
	r.TestScore, r.TestStd = rounded(&result.Test.Mean, scoreDigits), rounded(&result.Test.Std, scoreDigits)
	r.QRate, r.QRateR2 = rounded(result.QRate, rateDigits), rounded(result.QRateR2, scoreDigits)
	r.WeightRate, r.WeightRateR2 = rounded(result.WeightRate, rateDigits), rounded(result.WeightRateR2, scoreDigits)
	for index, score := range result.Test.Scores {
		r.TestGames = append(r.TestGames, TestGame{Index: float64(index), Score: float64(score)})
	}
}

func rounded(value *float64, digits int) float64 {
	if value == nil {
		return math.NaN()
	}
	scale := math.Pow10(digits)
	return math.Round(*value*scale) / scale
}

func readEvals(dir *rundir.Dir) (evals []Episode, err error) {
	if dir.Config.EvalPeriodEpisodes == 0 {
		return nil, nil
	}
	log, err := dir.Columns(rundir.EvalsFile, "steps", "seconds", "score")
	for i, score := range log["score"] {
		evals = append(evals, Episode{Steps: log["steps"][i], Seconds: log["seconds"][i], Score: score})
	}
	return evals, err
}

// RecentGames is how many games an Episode's RecentScore is the mean of.
const RecentGames = 100

func readCurve(dir *rundir.Dir) ([]Episode, error) {
	log, err := dir.Columns(rundir.EpisodesFile, "episode", "steps", "epsilon", "games", "score", "loss", "mean_q", "live_features", "seconds")
	if err != nil {
		return nil, err
	}
	games, err := dir.Columns(rundir.GamesFile, "steps", "score")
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
	gamesEnded := 0
	for i := range curve {
		for gamesEnded < len(games["steps"]) && games["steps"][gamesEnded] <= log["steps"][i] {
			gamesEnded++
		}
		curve[i] = Episode{
			Number: log["episode"][i], Steps: log["steps"][i], Epsilon: rounded(&log["epsilon"][i], epsilonDigits), Games: log["games"][i],
			Score: log["score"][i], Loss: log["loss"][i], MeanQ: log["mean_q"][i],
			WeightDistance: distance("distance", i), QDistance: distance("q_distance", i),
			WeightLimitDistance: distance("weight_limit_distance", i), QLimitDistance: distance("q_limit_distance", i),
			LiveFeatures: log["live_features"][i], Seconds: log["seconds"][i],
			RecentScore: stat.Mean(games["score"][max(0, gamesEnded-RecentGames):gamesEnded], nil),
		}
	}
	return curve, nil
}
