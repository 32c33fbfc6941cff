// Command bench measures breakout beside Stable-Baselines3 and tuned PyTorch. Each round measures
// everything once, so that a machine's slow spells fall on all alike; it prints the medians.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"

	"gonum.org/v1/gonum/stat"

	"github.com/breakout/breakout/internal/sys/machine"
)

var (
	breakout = flag.String("breakout", "", "the breakout program")
	python   = flag.String("python", "", "a Python with the peers")
	runDir   = flag.String("run", "", "where the half-trained run is kept between benchmarks")
	rounds   = flag.Int("rounds", 3, "how often to measure everything")
)

// threads is what every contender may use.
const threads = 2

// results holds each measurement's value in each round.
type results map[string][]float64

func (r results) add(name string, value float64) { r[name] = append(r[name], value) }

func median(values []float64) float64 {
	return stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

// ratio is the median, and the range, of the rounds' own ratios.
func (r results) ratio(above, below string) string {
	var ratios []float64
	for i := range r[above] {
		ratios = append(ratios, r[above][i]/r[below][i])
	}
	return fmt.Sprintf("%.2f× (%.2f–%.2f)", median(ratios), slices.Min(ratios), slices.Max(ratios))
}

func (r results) text(name string) string {
	value := median(r[name])
	return fmt.Sprintf("%.*f", max(0, 2-int(math.Floor(math.Log10(value)))), value)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	flag.Parse()
	runtime.GOMAXPROCS(threads + 1) // as the command line does
	log.Println("training a default run to its half-way point, unless that is done")
	subject := prepare()
	log.Println("finding PyTorch's fastest settings")
	tuned := tunePyTorch()
	r := results{}
	for round := range *rounds {
		log.Printf("round %d of %d", round+1, *rounds)
		measurePeer(r, "sb3", fmt.Sprint(threads))
		measureCommands(r)
		measurePeer(r, "torch", tuned...)
		subject.measure(r)
	}
	fmt.Printf("%s, %d threads; medians of %d rounds; PyTorch on %s threads, %s\n", machine.CPU(), threads, *rounds, tuned[0], tuned[1])
	fmt.Printf("Our agent is at step %d, with %.0f%% of its features live, and scores %s\n\n", halfWay, 100*median(r["live"]), r.text("score"))
	r.print()
}

func (r results) print() {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(out, "\tbreakout\tSB3\tPyTorch\tbetter than SB3\tbetter than PyTorch")
	for _, row := range []struct {
		label, ours, sb3, torch string
		lessIsBetter            bool
	}{
		{"training, steps/s", "train", "train", "train", false},
		{"  on one thread", "train alone", "train", "train", false},
		{"  two one-thread runs, in total", "train pair", "train", "train", false},
		{"one update, ms", "update", "update", "update", true},
		{"  on one thread", "update alone", "update", "update", true},
		{"  on frames of noise", "noise", "update", "noise", true},
		{"  on the Gorgonia backend", "gorgonia", "update", "update", true},
		{"one action, ms", "action", "action", "action", true},
		{"evaluation, steps/s", "eval", "eval", "eval", false},
		{"peak memory, MB", "memory", "memory", "memory", true},
		{"start-up, s", "start", "start", "start", true},
	} {
		sb3, torch := "sb3 "+row.sb3, "torch "+row.torch
		better := func(peer string) string {
			if row.lessIsBetter {
				return r.ratio(peer, row.ours)
			}
			return r.ratio(row.ours, peer)
		}
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\t%s\t%s\n", row.label, r.text(row.ours), r.text(sb3), r.text(torch), better(sb3), better(torch))
	}
	check(out.Flush())
	fmt.Printf("\nThe bare emulator makes %s steps/s on %d threads; evaluation reaches %s of that.\n", r.text("emulator"), threads, r.ratio("eval", "emulator"))
}
