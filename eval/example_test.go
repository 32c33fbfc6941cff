package eval_test

import (
	"context"
	"fmt"
	"log"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/eval"
)

// keepRight holds the paddle against the right wall.
type keepRight struct{}

func (keepRight) Best(*env.Observation) (action int, q []float32) {
	const right = 2 // of NOOP, FIRE, RIGHT, LEFT
	return right, nil
}

// Scoring a policy of one's own.
func Example() {
	protocol, err := eval.Named("nature")
	if err != nil {
		log.Fatal(err)
	}
	protocol.Games = 3
	result, err := eval.Run(context.Background(), eval.Options{Game: "breakout", Protocol: protocol}, keepRight{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Scores)
	// Output: [0 0 0]
}
