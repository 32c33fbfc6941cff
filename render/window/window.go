// Package window shows pictures in a window, on Ebiten.
//
// A program that imports it needs X11 to build, and panics at start if there is no display. Keep it
// out of programs that must run headless.
package window

import (
	"bytes"
	"errors"
	"image"
	"strings"
	"time"
	"unicode"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
)

// Run opens a window and calls tick 60 times a second, until the window is closed or tick returns
// no picture or an error. It must be called from the main goroutine, once.
//
// tick gets the keys that were just pressed and those that are down, by names such as "A", "Space"
// and "ArrowLeft".
func Run(title string, tick func(pressed, held []string) (*image.RGBA, error)) error {
	first, err := tick(nil, nil)
	if first == nil || err != nil {
		return err
	}
	size := first.Rect.Size()
	ebiten.SetWindowTitle(title)
	opening := fitted(size)
	ebiten.SetWindowSize(opening.X, opening.Y)
	// Any smaller, and the text could not be read.
	ebiten.SetWindowSizeLimits(min(opening.X, size.X*2/3), min(opening.Y, size.Y*2/3), -1, -1)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetScreenClearedEveryFrame(false)
	return ebiten.RunGame(&game{tick: tick, picture: first, size: size})
}

// fitted shrinks a size that the monitor cannot hold.
func fitted(size image.Point) image.Point {
	width, height := ebiten.Monitor().Size()
	if size.X > width && width > 0 {
		size = size.Mul(width).Div(size.X)
	}
	if size.Y > height && height > 0 {
		size = size.Mul(height).Div(size.Y)
	}
	return size
}

type game struct {
	tick    func(pressed, held []string) (*image.RGBA, error)
	picture *image.RGBA
	size    image.Point
	drawn   []byte
	drawnAt time.Time
}

func (g *game) Update() error {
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
