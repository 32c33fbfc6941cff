// Package display asks GLFW whether a window with OpenGL can be opened. Ebiten carries its own GLFW,
// which cannot be linked beside this one, and panics when the answer is no.
package display

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"

	"github.com/go-gl/glfw/v3.3/glfw"
)

// GLFW must be called from the main thread.
func init() { runtime.LockOSThread() }

// Main describes the display on stdout and returns 0, or names what is wrong on stderr and returns 1.
func Main(stdout, stderr io.Writer) int {
	found, err := probe()
	if err != nil {
		fmt.Fprintln(stderr, err)
		return 1
	}
	fmt.Fprintln(stdout, found)
	return 0
}

func probe() (found string, err error) {
	noDisplay := errors.New("there is no display: DISPLAY is not set")
	if name := os.Getenv("DISPLAY"); name != "" {
		noDisplay = fmt.Errorf("the display %s cannot be opened", name)
	}
	// Without a display, Init only logs, and the next call panics.
	log.SetOutput(io.Discard)
	cause := noDisplay
	defer func() {
		if recover() != nil {
			err = cause
		}
	}()
	if glfw.Init() != nil {
		return "", noDisplay
	}
	monitor := glfw.GetPrimaryMonitor()
	if monitor == nil {
		return "", errors.New("the display has no monitor")
	}
	defer glfw.Terminate()
	mode := monitor.GetVideoMode()

	cause = errors.New("the display has no OpenGL 3.2; a driver such as Mesa's provides it")
	glfw.WindowHint(glfw.Visible, glfw.False)
	glfw.WindowHint(glfw.ContextVersionMajor, 3)
	glfw.WindowHint(glfw.ContextVersionMinor, 2)
	window, err := glfw.CreateWindow(16, 16, "", nil, nil)
	if window == nil || err != nil {
		return "", cause
	}
	return fmt.Sprintf("%d×%d, OpenGL %d.%d", mode.Width, mode.Height,
		window.GetAttrib(glfw.ContextVersionMajor), window.GetAttrib(glfw.ContextVersionMinor)), nil
}
