// Command bench times what users do beside the fastest peer at each job. Each round measures
// everything once, so that a machine's slow spells fall on all alike; it prints the medians.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"

	"github.com/breakout/breakout/internal/sys/machine"
)

var (
	breakout = flag.String("breakout", "", "the breakout program")
	python   = flag.String("python", "", "a Python with the peers")
	keptDir  = flag.String("runs", "", "where the part-trained runs are kept between benchmarks")
	rounds   = flag.Int("rounds", 3, "how often to measure everything")
)

// threads is what every contender may use.
const threads = 2

// scratch is a folder that lasts as long as the benchmark.
var scratch string

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		_ = os.RemoveAll(scratch)
		log.Fatal(err)
	}
}

func main() {
	flag.Parse()
	runtime.GOMAXPROCS(threads + 1) // as the command line does
	scratch = must(os.MkdirTemp("", "breakout-bench"))
	defer os.RemoveAll(scratch)
	log.Println("training the runs to their starting points, unless that is done")
	for _, s := range stages {
		s.prepare()
	}
	subject, t := newSubject(), &table{}
	log.Println("finding PyTorch's fastest settings")
	tuned := tunePyTorch()
	for round := range *rounds {
		log.Printf("round %d of %d", round+1, *rounds)
		torch, sb3 := measureTraining(t, tuned)
		subject.measure(t, torch, sb3)
		measureEvaluation(t, subject)
		measureOutputs(t, subject)
	}
	var version struct{ Version string }
	run(&version, *breakout, "version", "--json")
	fmt.Printf("breakout %s on %s, %d threads; medians of %d rounds; PyTorch on %s threads, %s\n", version.Version, machine.CPU(), threads, *rounds, tuned[0], tuned[1])
	fmt.Printf("The half-trained agent has %.0f%% of its features live.\n\n", 100*subject.live)
	t.print()
}
