// Package display asks GLFW which OpenGL a window would get. GLFW links X11, so only a program of
// its own may import this.
package display

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"

	"github.com/ebitengine/purego"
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

	api, needs := askAsEbitenDoes()
	cause = fmt.Errorf("the display has no %s; a driver such as Mesa's provides it", needs)
	glfw.WindowHint(glfw.Visible, glfw.False)
	window, err := glfw.CreateWindow(16, 16, "", nil, nil)
	if window == nil || err != nil {
		return "", cause
	}
	return fmt.Sprintf("%d×%d, %s %d.%d", mode.Width, mode.Height,
		api, window.GetAttrib(glfw.ContextVersionMajor), window.GetAttrib(glfw.ContextVersionMinor)), nil
}

// askAsEbitenDoes sets the hints of Ebiten, which takes OpenGL ES whenever that library is
// installed, and does not fall back.
func askAsEbitenDoes() (api, needs string) {
	glfw.WindowHint(glfw.ContextVersionMajor, 3)
	if !hasGLES() {
		glfw.WindowHint(glfw.ContextVersionMinor, 2)
		return "OpenGL", "OpenGL 3.2"
	}
	glfw.WindowHint(glfw.ClientAPI, glfw.OpenGLESAPI)
	glfw.WindowHint(glfw.ContextVersionMinor, 0)
	if glxOffersGLES() {
		return "OpenGL ES", "OpenGL ES 3.0 through GLX"
	}
	glfw.WindowHint(glfw.ContextCreationAPI, glfw.EGLContextAPI)
	return "OpenGL ES", "OpenGL ES 3.0 through EGL (with glxinfo installed, GLX would do)"
}

func hasGLES() bool {
	return slices.ContainsFunc([]string{"", ".2", ".1", ".0"}, func(version string) bool {
		_, err := purego.Dlopen("libGLESv2.so"+version, purego.RTLD_LAZY)
		return err == nil
	})
}

// The extensions that both the client and the server have are the indented lines under this heading.
var glxExtensionForGLES = regexp.MustCompile(`(?m)^GLX extensions:\n(    .*\n)*    .*\bGLX_EXT_create_context_es2_profile\b`)

func glxOffersGLES() bool {
	info, err := exec.Command("glxinfo").Output()
	return err == nil && glxExtensionForGLES.Match(info)
}
