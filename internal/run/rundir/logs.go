package rundir

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"time"

	"github.com/breakout/breakout/internal/run/tensorboard"
	"github.com/breakout/breakout/internal/stats"
	"github.com/breakout/breakout/internal/sys/floatio"
	"github.com/breakout/breakout/internal/sys/outfile"
)

const (
	episodesLog = iota
	gamesLog
	eventsLog
	sketchesLog
	evalsLog
	qValuesLog
)

var logFiles = [...]string{EpisodesFile, GamesFile, EventsFile, SketchesFile, EvalsFile, QValuesFile}

const (
	episodesHeader = "episode,steps,epsilon,games,score,window_score,loss,mean_q,live_features,seconds\n"
	gamesHeader    = "game,episode,steps,score,frames,truncated\n"
	evalsHeader    = "episode,steps,score,std,seconds\n"
)

// Positions are the logs' lengths. A checkpoint stores them, and resuming cuts the logs back to
// them, so that no row is lost or repeated.
type Positions [len(logFiles)]int64

// HasQ reports whether the run has logged Q-values from its start. One begun by the first release has not.
func (p Positions) HasQ() bool { return p[qValuesLog] > 0 }

// Logs are the files that grow as a run goes. A failed write is reported by the next Flush or Sync.
type Logs struct {
	files   [len(logFiles)]*os.File
	writers [len(logFiles)]*bufio.Writer
	sketch  stats.Sketch
}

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

// HasLogs reports whether any row has been logged.
func (d *Dir) HasLogs() bool {
	larger := func(name, header string) bool {
		info, err := os.Stat(d.File(name))
		return err == nil && info.Size() > int64(len(header))
	}
	return larger(GamesFile, gamesHeader) || larger(EpisodesFile, episodesHeader)
}

// OpenLogs opens the logs at the given positions. Zero positions start them anew.
func (d *Dir) OpenLogs(at Positions) (*Logs, error) {
	for i, name := range logFiles {
		if info, err := os.Stat(d.File(name)); at[i] > 0 && (err != nil || info.Size() < at[i]) {
			// Only TensorBoard reads the events, and people do clear them away.
			if i != eventsLog {
				return nil, fmt.Errorf("%s is missing or shorter than at the checkpoint: restore it from a copy", d.File(name))
			}
			at[i] = 0
		}
	}
	l := &Logs{}
	headers := [...]string{episodesHeader, gamesHeader, string(tensorboard.Header(time.Now())), "", evalsHeader, ""}
	for i, name := range logFiles {
		file, err := os.OpenFile(d.File(name), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
		if err == nil {
			l.files[i], l.writers[i] = file, bufio.NewWriter(file)
			err = file.Truncate(at[i])
		}
		if err != nil {
			l.Close()
			return nil, outfile.Explain(d.File(name), err)
		}
		if at[i] == 0 {
			l.write(i, []byte(headers[i]))
		}
	}
	return l, nil
}

func (l *Logs) write(log int, data []byte) { _, _ = l.writers[log].Write(data) }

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
	l.write(eventsLog, tensorboard.Scalars(time.Now(), e.Steps, []tensorboard.Scalar{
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
	l.write(eventsLog, tensorboard.Scalars(time.Now(), steps, []tensorboard.Scalar{{Tag: "eval_score", Value: mean}}))
}

// Weights logs a sketch of the weights: 16 KB in place of megabytes.
func (l *Logs) Weights(weights []float32) {
	l.sketch.Take(weights)
	_ = floatio.Write(l.writers[sketchesLog], l.sketch[:])
}

// Q logs the Q-values of the fixed states.
func (l *Logs) Q(values []float32) { _ = floatio.Write(l.writers[qValuesLog], values) }

// Flush hands the rows so far to the system, for readers to see.
func (l *Logs) Flush() error {
	for i, w := range l.writers {
		if err := w.Flush(); err != nil {
			return outfile.Explain(l.files[i].Name(), err)
		}
	}
	return nil
}

// Sync puts the rows so far on the disk, and returns where they end.
func (l *Logs) Sync() (at Positions, err error) {
	if err := l.Flush(); err != nil {
		return at, err
	}
	for i, file := range l.files {
		at[i], err = file.Seek(0, io.SeekEnd)
		if err = errors.Join(err, file.Sync()); err != nil {
			return at, outfile.Explain(file.Name(), err)
		}
	}
	return at, nil
}

// Close drops the rows that were not flushed; a resumed run writes them again.
func (l *Logs) Close() {
	for _, file := range l.files {
		_ = file.Close()
	}
}
