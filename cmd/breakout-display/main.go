// Command breakout-display checks for a monitor and OpenGL, on behalf of `breakout watch` and `breakout doctor`.
package main

import (
	"os"

	"github.com/breakout/breakout/internal/show/display"
)

func main() { os.Exit(display.Main(os.Stdout, os.Stderr)) }
