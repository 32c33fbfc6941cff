// Command breakout-display tells `breakout doctor` which OpenGL the display has. It is optional.
package main

import (
	"os"

	"github.com/breakout/breakout/internal/show/display"
)

func main() { os.Exit(display.Main(os.Stdout, os.Stderr)) }
