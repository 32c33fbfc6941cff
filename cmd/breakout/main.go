// Command breakout trains, scores and shows an Atari agent.
package main

import (
	"os"

	"github.com/breakout/breakout/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr)) }
