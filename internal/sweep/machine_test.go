package sweep

import (
	"slices"
	"testing"

	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/sys/machine"
)

func TestARunGetsThreadsForItsEmulatorsWhereCoresAreFree(t *testing.T) {
	one, eight := Job{Config: config.Default()}, Job{Config: config.Default()}
	eight.Config.Emulators = 8
	for name, c := range map[string]struct {
		jobs       []Job
		onSlurm    bool
		told, want int
	}{
		"one emulator":     {[]Job{one}, false, 0, 1},
		"alone":            {[]Job{eight}, false, 0, min(machine.Cores(), eight.Config.UsefulThreads())},
		"among many":       {slices.Repeat([]Job{eight}, machine.Cores()+1), false, 0, 1},
		"on Slurm":         {[]Job{one, eight}, true, 0, 8},
		"as the user says": {[]Job{eight}, true, 3, 3},
	} {
		o := Options{Threads: c.told}
		if o.SettleThreads(c.jobs, c.onSlurm); o.Threads != c.want {
			t.Errorf("%s: %d threads", name, o.Threads)
		}
	}
}
