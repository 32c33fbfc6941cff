// Command scaling traces a run of the strong preset in skilled play, and predicts its speed on more cores.
// Arguments such as emulators=16 change its settings.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"strings"
	"time"

	"github.com/breakout/breakout/agent/pretrained"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/train"
	"github.com/breakout/breakout/internal/sys/pool"
)

const warmUpSteps, tracedSteps = 20_000, 40_000

func main() {
	values := config.Values{"preset": "strong", "epsilon_start": "0.01", "learning_rate": "2e-5", "warmup_steps": fmt.Sprint(warmUpSteps)}
	for _, setting := range os.Args[1:] {
		key, value, _ := strings.Cut(setting, "=")
		values[key] = value
	}
	t, err := traceRun(values)
	if err != nil {
		log.Fatal(err)
	}
	work, _ := t.replay(1)
	_, serial := t.replay(math.MaxInt)
	fmt.Printf("%d steps took %.1f s on one thread, with a resume and a checkpoint. With any number of cores, one works alone for %.1f%% of that.\n",
		tracedSteps, work.Seconds(), 100*serial.Seconds()/work.Seconds())
	for cores := 2; cores <= 32; cores *= 2 {
		total, _ := t.replay(cores)
		fmt.Printf("%2d cores: %4.1f times as fast, if each is as fast as one alone\n", cores, work.Seconds()/total.Seconds())
	}
}

func traceRun(values config.Values) (*trace, error) {
	settings, err := config.Build(values)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "breakout-scaling")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	options := train.Options{Threads: 1, StopAfterSteps: warmUpSteps, CheckpointPeriod: time.Minute, Progress: io.Discard}
	if options.Init, err = pretrained.Model(); err != nil {
		return nil, err
	}
	warm, err := train.Start(context.Background(), dir, settings, options)
	if err != nil {
		return nil, err
	}
	warm.Dir.Close()
	t := newTrace()
	pool.Trace, options.StopAfterSteps = t, warmUpSteps+tracedSteps
	_, err = train.Resume(context.Background(), dir, options)
	t.cut()
	return t, err
}
