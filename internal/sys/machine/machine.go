// Package machine describes this build and the computer that it runs on.
package machine

import (
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"
)

const release = "0.1.0"

// commit is set by the Makefile.
var commit string

// Version is the release and, if known, the commit.
func Version() string {
	revision := commit
	if info, ok := debug.ReadBuildInfo(); ok && revision == "" {
		for _, s := range info.Settings {
			if s.Key == "vcs.revision" {
				revision = s.Value[:min(7, len(s.Value))]
			}
		}
	}
	return strings.TrimSuffix(release+"+"+revision, "+")
}

// Cores is how many cores this process may use, given its CPU affinity and its cgroup's quota.
var Cores = sync.OnceValue(func() int { return min(runtime.GOMAXPROCS(0), runtime.NumCPU()) })

// MemoryBytes is the machine's memory, or the limit of the cgroup, the Slurm job or the shell if that is less.
var MemoryBytes = sync.OnceValue(func() int {
	total := min(memory.TotalMemory(), roomUnderLimits())
	if limit, err := memlimit.FromCgroup(); err == nil && limit > 0 {
		total = min(total, limit)
	}
	if megabytes, err := strconv.ParseUint(os.Getenv("SLURM_MEM_PER_NODE"), 10, 40); err == nil && megabytes > 0 {
		total = min(total, megabytes<<20)
	}
	return int(total)
})

// CPU names the processor.
func CPU() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // absent outside Linux
	for line := range strings.Lines(string(info)) {
		if key, name, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			return strings.TrimSpace(name)
		}
	}
	return runtime.GOARCH
}
