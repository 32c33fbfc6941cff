package rundir

import (
	"bufio"
	"errors"
	"io"
	"math"
	"os"
	"time"

	"github.com/breakout/breakout/internal/stats"
	"github.com/breakout/breakout/internal/sys/folder"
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

var csvHeaders = map[int]string{
	episodesLog: "episode,steps,epsilon,games,score,window_score,loss,mean_q,live_features,seconds\n",
	gamesLog:    "game,episode,steps,score,frames,truncated\n",
	evalsLog:    "episode,steps,score,std,seconds\n",
}

// maxResumedLogBytes is more than any run logs, so that none is kept from going on.
const maxResumedLogBytes = 4 << 30

// Logs are the files that grow as a run goes. A failed write is reported by the next Flush or Sync.
type Logs struct {
	dir     *Dir
	files   [len(logFiles)]*os.File
	writers [len(logFiles)]*bufio.Writer
	sketch  stats.Sketch
	lacksQ  bool
}

// HasLogs reports whether any row has been logged.
func (d *Dir) HasLogs() bool {
	for log, header := range csvHeaders {
		if info, err := d.Stat(logFiles[log]); err == nil && info.Size() > int64(len(header)) {
			return true
		}
	}
	return false
}

// OpenLogs opens the logs as they were at a checkpoint. Zero positions start them anew.
func (d *Dir) OpenLogs(at Positions, rows Rows) (*Logs, error) {
	plan, err := d.planRewinds(at, rows)
	if err != nil {
		return nil, err
	}
	l := &Logs{dir: d, lacksQ: plan[sketchesLog].length > 0 && plan[qValuesLog].length == 0}
	for log, rewind := range plan {
		if err := l.open(log, rewind); err != nil {
			l.Close()
			return nil, folder.Explain(d.File(logFiles[log]), err)
		}
	}
	return l, nil
}

// LacksQ reports whether the Q-values are missing from the run's start, as they are in a run that
// the first release began. Later ones would then be of no use.
func (l *Logs) LacksQ() bool { return l.lacksQ }

func (l *Logs) open(log int, to rewind) error {
	// A log that starts anew is replaced by its header, so that no reader finds it empty.
	if to.length == 0 {
		to.rewrite = []byte(csvHeaders[log])
		if log == eventsLog {
			to.rewrite = eventsHeader(time.Now())
		}
		to.length = int64(len(to.rewrite))
	}
	if len(to.rewrite) > 0 {
		if err := l.dir.Write(logFiles[log], folder.Bytes(to.rewrite)); err != nil {
			return err
		}
	}
	if err := l.attach(log); err != nil {
		return err
	}
	return l.files[log].Truncate(to.length)
}

func (l *Logs) attach(log int) (err error) {
	l.files[log], err = l.dir.OpenFile(logFiles[log], os.O_RDWR|os.O_CREATE|os.O_APPEND)
	l.writers[log] = bufio.NewWriter(l.files[log])
	return err
}

func (l *Logs) write(log int, data []byte) { _, _ = l.writers[log].Write(data) }

// Flush hands the rows so far to the system, for readers to see.
func (l *Logs) Flush() error {
	for log, w := range l.writers {
		if err := w.Flush(); err != nil {
			return folder.Explain(l.dir.File(logFiles[log]), err)
		}
	}
	return nil
}

// Sync puts the rows so far on the disk, and returns where they end.
func (l *Logs) Sync() (at Positions, err error) {
	if err := l.Flush(); err != nil {
		return at, err
	}
	for log, name := range logFiles {
		if err = l.reclaim(log); err == nil {
			at[log], err = l.files[log].Seek(0, io.SeekEnd)
		}
		if err = errors.Join(err, l.files[log].Sync()); err != nil {
			return at, folder.Explain(l.dir.File(name), err)
		}
	}
	return at, nil
}

// reclaim puts a log back under its name if it was deleted, or an editor saved another file in its
// place. The rows since then are only in the file that we hold.
func (l *Logs) reclaim(log int) error {
	held := l.files[log]
	heldInfo, err := held.Stat()
	if err != nil {
		return err
	}
	if named, err := l.dir.Stat(logFiles[log]); err == nil && os.SameFile(heldInfo, named) {
		return nil
	}
	defer held.Close()
	err = l.dir.Write(logFiles[log], func(w io.Writer) error {
		_, err := io.Copy(w, io.NewSectionReader(held, 0, math.MaxInt64))
		return err
	})
	if err != nil {
		return err
	}
	return l.attach(log)
}

// Close drops the rows that were not flushed; a resumed run writes them again.
func (l *Logs) Close() {
	for _, file := range l.files {
		_ = file.Close()
	}
}
