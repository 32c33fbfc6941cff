package rundir

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"

	"github.com/breakout/breakout/internal/stats"
)

const floatBytes = 4

// Series is a log of equally long vectors, as a stats.Series. Check Err after using it.
type Series struct {
	file   *os.File
	length int
	stored []float32
	vector []float64
	err    error
}

// Sketches returns the sketches of the weights that have been logged.
func (l *Logs) Sketches() *Series { return l.series(sketchesLog, stats.SketchSize) }

// QValues returns the Q-values that have been logged, size of them at a time.
func (l *Logs) QValues(size int) *Series { return l.series(qValuesLog, size) }

func (l *Logs) series(log, size int) *Series {
	at, err := l.Sync()
	return &Series{
		file: l.files[log], length: int(at[log]) / (floatBytes * size),
		stored: make([]float32, size), vector: make([]float64, size), err: err,
	}
}

// Len implements stats.Series.
func (s *Series) Len() int { return s.length }

// At implements stats.Series.
func (s *Series) At(t int) []float64 {
	size := int64(floatBytes * len(s.stored))
	if err := binary.Read(io.NewSectionReader(s.file, int64(t)*size, size), binary.LittleEndian, s.stored); err != nil {
		s.err = fmt.Errorf("cannot read %s: %w", s.file.Name(), err)
	}
	for i, value := range s.stored {
		s.vector[i] = float64(value)
	}
	return s.vector
}

// Err reports whether any read failed.
func (s *Series) Err() error { return s.err }
