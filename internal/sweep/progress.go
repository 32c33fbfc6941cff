package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/sys/folder"
)

// planFile lists the runs that a sweep's folder has been asked for, so that it can tell which are still to come.
const (
	planFile   = ledger.PlanFile
	planFormat = 1
)

// A Plan is what a sweep has been asked to do.
type Plan struct {
	Jobs      []Job    // all that is still to do, in every shard
	Arguments []string // of `breakout sweep`, but for --out and --shard; nil keeps those that the folder has
}

type plan struct {
	Format    int      `json:"format"`
	Runs      []string `json:"runs"`
	Arguments []string `json:"arguments,omitempty"`
}

// readPlan gives an empty plan for a folder that has none.
func readPlan(dir *folder.Folder) (p plan, err error) {
	const maxBytes = 16 << 20
	data, err := dir.Read(planFile, "plan", maxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return plan{Format: planFormat}, nil
	}
	if err == nil && (json.Unmarshal(data, &p) != nil || p.Format != planFormat) {
		err = fmt.Errorf("%s is not a plan of format %d: move it away, or upgrade breakout", dir.File(planFile), planFormat)
	}
	return p, err
}

func (asked Plan) addTo(dir *folder.Folder) error {
	p, err := readPlan(dir)
	if err != nil {
		return err
	}
	runsBefore, argumentsBefore := len(p.Runs), p.Arguments
	if asked.Arguments != nil {
		p.Arguments = asked.Arguments
	}
	for _, job := range asked.Jobs {
		p.Runs = append(p.Runs, job.Name())
	}
	slices.Sort(p.Runs)
	if p.Runs = slices.Compact(p.Runs); len(p.Runs) == runsBefore && slices.Equal(p.Arguments, argumentsBefore) {
		return nil
	}
	data, err := json.MarshalIndent(p, "", "  ")
	if err != nil {
		return err
	}
	return dir.Write(planFile, folder.Bytes(append(data, '\n')))
}

// Progress is the runs of a sweep that are not yet in its table.
type Progress struct {
	UnderWay []string // the paths of those that have begun
	Pending  int

	arguments []string
	alive     bool
}

// ReadProgress sets a sweep's folder against the rows of its table.
func ReadProgress(path string, rows []ledger.Row) (p Progress, err error) {
	dir, err := folder.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return p, nil
	}
	if err != nil {
		return p, err
	}
	defer dir.Close()
	planned, err := readPlan(dir)
	if err != nil {
		return p, err
	}
	p.arguments = planned.Arguments
	p.alive, _ = dir.IsLocked(aliveFile) // the runs have locks of their own
	done := map[string]bool{}
	for _, row := range rows {
		done[row.Name] = true
	}
	logs, _ := os.ReadDir(filepath.Join(path, logsDir)) // they name the runs of a sweep that kept no plan
	for _, log := range logs {
		planned.Runs = append(planned.Runs, strings.TrimSuffix(log.Name(), ".log"))
	}
	slices.Sort(planned.Runs)
	for _, name := range slices.Compact(planned.Runs) {
		switch run := filepath.Join(path, name); {
		case done[name]:
		case rundir.IsRun(run):
			p.UnderWay = append(p.UnderWay, run)
		default:
			p.Pending++
		}
	}
	return p, nil
}
