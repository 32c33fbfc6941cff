// Package window shows pictures in a window, on Ebiten.
//
// It loads the system's window libraries only when a window is asked for, so a program that imports
// it builds without their headers, and starts on a machine that has no display.
package window

import (
	"bytes"
	"errors"
	"image"
	"os"
	"runtime"
	"strings"
	"time"
	"unicode"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/breakout/breakout/internal/sys/errkind"
)

// ErrNoDisplay is the kind of error for a machine on which no window can open.
var ErrNoDisplay = errors.New("no display")

// Monitor gives the size of the monitor on which a window would open. It must be called from the main goroutine.
func Monitor() (image.Point, error) {
	if monitor := ebiten.Monitor(); monitor != nil {
		return image.Pt(monitor.Size()), nil
	}
	switch name := os.Getenv("DISPLAY"); {
	case runtime.GOOS == "darwin":
		return image.Point{}, errkind.Errorf(ErrNoDisplay, "there is no display")
	case name == "":
		return image.Point{}, errkind.Errorf(ErrNoDisplay, "there is no display: DISPLAY is not set")
	default:
		return image.Point{}, errkind.Errorf(ErrNoDisplay, "the display %s does not answer, or libX11 is not installed", name)
	}
}

// Run opens a window and calls tick 60 times a second, until the window is closed or tick returns
// no picture or an error. It must be called from the main goroutine, once.
//
// tick gets the keys that were just pressed and those that are down, by names such as "A", "Space"
// and "ArrowLeft".
func Run(title string, tick func(pressed, held []string) (*image.RGBA, error)) error {
	monitor, err := Monitor()
	if err != nil {
		return err
	}
	first, err := tick(nil, nil)
	if first == nil || err != nil {
		return err
	}
	size := first.Rect.Size()
	ebiten.SetWindowTitle(title)
	opening := fitted(size, monitor)
	ebiten.SetWindowSize(opening.X, opening.Y)
	// Any smaller, and the text could not be read.
	ebiten.SetWindowSizeLimits(min(opening.X, size.X*2/3), min(opening.Y, size.Y*2/3), -1, -1)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetScreenClearedEveryFrame(false)
	g := &game{tick: tick, picture: first, size: size}
	if err = ebiten.RunGame(g); err != nil && !g.begun {
		return errkind.Errorf(ErrNoDisplay, "the display has no OpenGL that a window can use (%w); a driver such as Mesa's provides it", err)
	}
	return err
}

// fitted shrinks a size that the monitor cannot hold.
func fitted(size, monitor image.Point) image.Point {
	if size.X > monitor.X && monitor.X > 0 {
		size = size.Mul(monitor.X).Div(size.X)
	}
	if size.Y > monitor.Y && monitor.Y > 0 {
		size = size.Mul(monitor.Y).Div(size.Y)
	}
	return size
}

type game struct {
	tick    func(pressed, held []string) (*image.RGBA, error)
	picture *image.RGBA
	size    image.Point
	drawn   []byte
	drawnAt time.Time
	begun   bool
}

func (g *game) Update() error {
	g.begun = true
	picture, err := g.tick(names(inpututil.AppendJustPressedKeys(nil)), names(inpututil.AppendPressedKeys(nil)))
	switch {
	case err != nil:
		return err
	case picture == nil:
		return ebiten.Termination
	case picture.Rect.Size() != g.size:
		return errors.New("a window's pictures must all have one size")
	}
	g.picture = picture
	return nil
}

// Draw rests while the picture is still, since without a GPU drawing takes a whole core. It still
// draws once a second, in case another window has covered this one.
func (g *game) Draw(screen *ebiten.Image) {
	if !bytes.Equal(g.drawn, g.picture.Pix) || time.Since(g.drawnAt) > time.Second {
		g.drawn, g.drawnAt = append(g.drawn[:0], g.picture.Pix...), time.Now()
		screen.WritePixels(g.drawn)
	}
}

func (g *game) Layout(int, int) (width, height int) { return g.size.X, g.size.Y }

// names gives a letter key the letter that it types, whatever the keyboard's layout.
func names(keys []ebiten.Key) (all []string) {
	for _, key := range keys {
		name := key.String()
		if typed := ebiten.KeyName(key); len(typed) == 1 && unicode.IsLetter(rune(typed[0])) {
			name = strings.ToUpper(typed)
		}
		all = append(all, name)
	}
	return all
}
