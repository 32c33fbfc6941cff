// Package progress shows how long work is going: a bar on a terminal, and plain lines in a log.
package progress

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Meter shows one piece of work. Several goroutines may use it.
type Meter struct {
	mu        sync.Mutex
	out       io.Writer
	bar       *progressbar.ProgressBar // nil in a log
	period    time.Duration
	start     time.Time
	shown     time.Time
	firstDone float64
}

const barSteps = 1000

// New starts a meter at a share of the work that is already done.
func New(out io.Writer, done float64) *Meter {
	now := time.Now()
	m := &Meter{out: out, period: 10 * time.Second, start: now, shown: now, firstDone: done}
	if isTerminal(out) {
		m.period = 250 * time.Millisecond
		m.bar = progressbar.NewOptions(barSteps,
			progressbar.OptionSetWriter(out), progressbar.OptionSetWidth(10), progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetElapsedTime(false), progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionUseANSICodes(true))
	}
	return m
}

func isTerminal(out io.Writer) bool {
	if wrapper, ok := out.(interface{ Unwrap() io.Writer }); ok {
		out = wrapper.Unwrap()
	}
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Due reports whether it is time to Show again.
func (m *Meter) Due() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return time.Since(m.shown) >= m.period
}

// Show reports the share of the work that is done, with a status and the time left.
func (m *Meter) Show(done float64, status string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.shown = time.Now()
	if gained := done - m.firstDone; gained > 0 {
		left := time.Duration(float64(m.shown.Sub(m.start)) * (1 - done) / gained)
		status += fmt.Sprintf("  %s left", left.Round(time.Second))
	}
	if m.bar == nil {
		fmt.Fprintf(m.out, "%3.0f%%  %s\n", 100*done, status)
		return
	}
	m.bar.Describe(status)
	_ = m.bar.Set(min(int(done*barSteps), barSteps-1)) // a broken terminal must not stop the work
}

// Printf writes a line of its own.
func (m *Meter) Printf(format string, args ...any) {
	m.Clear()
	m.mu.Lock()
	defer m.mu.Unlock()
	fmt.Fprintf(m.out, format+"\n", args...)
}

// Clear wipes the bar from the terminal.
func (m *Meter) Clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.bar != nil {
		_ = m.bar.Clear()
	}
}
