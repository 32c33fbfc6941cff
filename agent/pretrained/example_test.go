package pretrained_test

import (
	"context"
	"fmt"
	"log"

	"github.com/breakout/breakout/agent/pretrained"
	"github.com/breakout/breakout/eval"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Scoring the built-in agent on two threads, over the first half minute of two games.
func Example() {
	model, err := pretrained.Model()
	check(err)
	policies, err := model.Policies(2, "")
	check(err)
	protocol, err := eval.Named("nature")
	check(err)
	protocol.Games, protocol.MaxFrames = 2, 1800
	result, err := eval.Run(context.Background(), eval.Options{Game: model.Game(), Protocol: protocol}, policies...)
	check(err)
	fmt.Println(result.Game, result.Mean > 10)
	// Output: breakout true
}
