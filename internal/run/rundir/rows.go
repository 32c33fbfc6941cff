package rundir

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"time"
)

// Episode is a row of episodes.csv. A mean over nothing is NaN, and is written as an empty cell.
type Episode struct {
	Episode, Steps, Games                          int
	Epsilon, Score, WindowScore, Loss, MeanQ, Live float64
	Seconds, StepsPerSecond                        float64
}

// Game is a row of games.csv.
type Game struct {
	Game, Episode, Steps, Score, Frames int
	Truncated                           bool
}

// Game logs a finished game.
func (l *Logs) Game(g Game) {
	row := l.writers[gamesLog].AvailableBuffer()
	for _, n := range [...]int{g.Game, g.Episode, g.Steps, g.Score, g.Frames} {
		row = append(strconv.AppendInt(row, int64(n), 10), ',')
	}
	l.write(gamesLog, append(strconv.AppendBool(row, g.Truncated), '\n'))
}

// Episode logs a finished episode.
func (l *Logs) Episode(e Episode) {
	row := fmt.Appendf(nil, "%d,%d,%v,%d,", e.Episode, e.Steps, e.Epsilon, e.Games)
	for _, mean := range [...]float64{e.Score, e.WindowScore, e.Loss, e.MeanQ, e.Live} {
		row = append(appendCell(row, mean), ',')
	}
	l.write(episodesLog, fmt.Appendf(row, "%.2f\n", e.Seconds))
	l.write(eventsLog, scalarsEvent(time.Now(), e.Steps, []scalar{
		{Tag: "score", Value: e.Score},
		{Tag: "loss", Value: e.Loss},
		{Tag: "epsilon", Value: e.Epsilon},
		{Tag: "mean_q", Value: e.MeanQ},
		{Tag: "live_features", Value: e.Live},
		{Tag: "steps_per_second", Value: e.StepsPerSecond},
	}))
}

// appendCell leaves the cell empty for NaN.
func appendCell(row []byte, value float64) []byte {
	if math.IsNaN(value) {
		return row
	}
	return strconv.AppendFloat(row, value, 'g', 6, 64)
}

// Eval logs an evaluation during training.
func (l *Logs) Eval(episode, steps int, mean, std, seconds float64) {
	l.write(evalsLog, fmt.Appendf(nil, "%d,%d,%.6g,%.6g,%.2f\n", episode, steps, mean, std, seconds))
	l.write(eventsLog, scalarsEvent(time.Now(), steps, []scalar{{Tag: "eval_score", Value: mean}}))
}

// Weights logs a sketch of the weights: 16 KB in place of megabytes.
func (l *Logs) Weights(weights []float32) {
	l.sketch.Take(weights)
	_ = binary.Write(l.writers[sketchesLog], binary.LittleEndian, l.sketch[:])
}

// Q logs the Q-values of the fixed states.
func (l *Logs) Q(values []float32) {
	_ = binary.Write(l.writers[qValuesLog], binary.LittleEndian, values)
}
