package sweep

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A cluster is what Slurm allows.
type cluster struct {
	maxIndex    int // of an array task
	knowsMemory bool
}

var (
	maxArraySize  = regexp.MustCompile(`(?m)^MaxArraySize\s*=\s*(\d+)`)
	maxArrayTasks = regexp.MustCompile(`\bmax_array_tasks=(\d+)`)
)

// askCluster takes Slurm's defaults for what it cannot learn, as on a machine without Slurm.
func askCluster(ctx context.Context) cluster {
	ask := func(program string, args ...string) string {
		ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
		defer cancel()
		answer, _ := exec.CommandContext(ctx, program, args...).Output()
		return string(answer)
	}
	return parseCluster(ask("scontrol", "show", "config"), ask("sinfo", "--noheader", "--format=%m"))
}

func parseCluster(config, nodeMegabytes string) cluster {
	setting := func(pattern *regexp.Regexp, otherwise int) int {
		if match := pattern.FindStringSubmatch(config); match != nil {
			otherwise, _ = strconv.Atoi(match[1]) // it is digits
		}
		return otherwise
	}
	const defaultMaxArraySize = 1001
	maxIndex := setting(maxArraySize, defaultMaxArraySize) - 1
	// A node whose memory was never configured has 1 MB, and refuses any job that asks for more.
	sizes := strings.Fields(nodeMegabytes)
	knowsMemory := len(sizes) == 0 || slices.ContainsFunc(sizes, func(size string) bool { return size != "1" })
	return cluster{min(maxIndex, setting(maxArrayTasks, maxIndex)), knowsMemory}
}

// asksForMemory reports whether the user has chosen the memory. Slurm's ways of asking exclude each other.
func asksForMemory(sbatchOptions []string) bool {
	for _, option := range sbatchOptions {
		if name, _, _ := strings.Cut(option, "="); name == "--mem" || strings.HasPrefix(name, "--mem-p") {
			return true
		}
	}
	return os.Getenv("SBATCH_MEM_PER_NODE")+os.Getenv("SBATCH_MEM_PER_CPU")+os.Getenv("SBATCH_MEM_PER_GPU") != ""
}
