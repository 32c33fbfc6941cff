// Command observations plays Breakout at random and writes each step, with what the agent sees and
// a model's Q-values, for parity.py.
package main

import (
	"encoding/binary"
	"log"
	"math/rand/v2"
	"os"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/ale"
	"github.com/breakout/breakout/env"
)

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
	policy := must(must(agent.LoadModel(os.Args[1])).Policies(1, ""))[0]
	e, rng := must(env.New(must(ale.Open("breakout")), env.Options{})), rand.New(rand.NewPCG(1, 1))
	for range 6 {
		check(e.Reset(0))
		for e.Playing() {
			var step env.Step
			if e.ServeDue() {
				step = must(e.Serve())
			} else {
				step = must(e.Step(rng.IntN(4)))
			}
			_, q := policy.Best(e.Observation())
			for _, field := range []any{step.Frame == 0, step.Done(), uint8(step.Action), q, e.Observation()} {
				check(binary.Write(os.Stdout, binary.LittleEndian, field))
			}
		}
	}
}
