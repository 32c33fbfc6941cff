package sweep

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/sys/machine"
)

// CheckMachine reports a missing emulator or ROM once, and not once for each run. It warns of a disk
// that the finished runs would fill.
func (o Options) CheckMachine(jobs []Job) (warnings []string, err error) {
	actions := map[string]int{}
	diskBytes := 0
	for _, job := range jobs {
		game := job.Config.Game
		if actions[game] == 0 {
			emulator, err := ale.Open(game, ale.WithROM(o.ROM))
			if err != nil {
				return nil, err
			}
			emulator.Close()
			actions[game] = len(emulator.Actions())
			warnings = append(warnings, install.ROMWarnings(emulator.MD5())...)
		}
		_, finished := job.Config.DiskBytes(actions[game])
		diskBytes += finished
	}
	if free, known := folder.FreeBytes(o.Dir); known && free < diskBytes {
		warnings = append(warnings, fmt.Sprintf("these runs will take about %.0f MB, and the disk has %.0f MB free; a run's folder may be deleted once its row is in %s",
			float64(diskBytes)/1e6, float64(free)/1e6, ledger.File))
	}
	return warnings, nil
}

// SettleThreads chooses the threads of a run, unless the user has. Runs side by side waste least, so here
// a run with several emulators gets only the cores that others leave. On Slurm it asks for one for each.
func (o *Options) SettleThreads(jobs []Job, onSlurm bool) {
	if o.Threads > 0 {
		return
	}
	o.Threads = 1
	for _, job := range jobs {
		threads := job.Config.Emulators
		if !onSlurm && threads > 1 {
			threads = min(job.Config.UsefulThreads(), machine.Cores()/min(len(jobs), cmp.Or(o.Jobs, len(jobs))))
		}
		o.Threads = max(o.Threads, threads)
	}
}

// ShareMachine settles how many of the jobs run at once here: those asked for, or else as many as the
// cores and the memory allow.
func (o *Options) ShareMachine(jobs []Job) error {
	memory, largest := machine.MemoryBytes(), 1
	for _, job := range jobs {
		if err := job.Config.FitsIn(memory); err != nil {
			return err
		}
		largest = max(largest, job.Config.MemoryBytes(nn.MaxActions))
	}
	room := max(1, memory/largest)
	if min(o.Jobs, len(jobs)) > room {
		return fmt.Errorf("%d runs at once need more memory than there is: lower --jobs to %d", o.Jobs, room)
	}
	o.Jobs = cmp.Or(o.Jobs, max(1, min(machine.Cores()/o.Threads, room)))
	runtime.GOMAXPROCS(min(o.Jobs*o.Threads, 4*machine.Cores()) + 1)
	return nil
}
