// Package interrupt is how the program meets signals, and a terminal or a pipe that goes away.
package interrupt

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"sync/atomic"
	"syscall"
	"time"
)

// Patience is how long the program waits, once it has been told to stop, for anything but saving.
const Patience = 2 * time.Second

// Context ends at the first signal that asks the program to stop. Later ones are ignored, since
// schedulers and terminals often send two, and the second must not cut the saving short.
func Context() (context.Context, context.CancelFunc) {
	// Once this is caught, writing to a closed pipe is an error and not the program's death.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	stops := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGUSR1}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		stops = append(stops, syscall.SIGHUP)
	}
	return signal.NotifyContext(context.Background(), stops...)
}

// A Stream is an output that cannot hold the program up once ctx has ended, as a pipe would whose
// reader has stopped reading.
type Stream struct {
	ctx   context.Context
	out   io.Writer
	stuck atomic.Bool
}

var errStuck = errors.New("nothing reads the output")

// NewStream wraps an output.
func NewStream(ctx context.Context, out io.Writer) *Stream { return &Stream{ctx: ctx, out: out} }

// Unwrap returns the output, for those who ask whether it is a terminal.
func (s *Stream) Unwrap() io.Writer { return s.out }

func (s *Stream) Write(data []byte) (int, error) {
	if s.stuck.Load() {
		return 0, errStuck
	}
	type outcome struct {
		written int
		err     error
	}
	done := make(chan outcome, 1)
	data = slices.Clone(data) // the write may outlast this call
	go func() {
		written, err := s.out.Write(data)
		done <- outcome{written, err}
	}()
	select {
	case o := <-done:
		return o.written, o.err
	case <-s.ctx.Done():
	}
	select {
	case o := <-done:
		return o.written, o.err
	case <-time.After(Patience):
		s.stuck.Store(true)
		return 0, errStuck
	}
}
