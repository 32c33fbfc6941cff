// Package render draws a game beside what the agent makes of it, and writes such pictures as video.
// It needs no display; package window shows them in one.
package render

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"strconv"

	xdraw "golang.org/x/image/draw"
	"golang.org/x/image/font"
)

// Scene is what one picture shows. Any field may be left empty.
type Scene struct {
	Screen       *image.Paletted
	Title        string
	Status       string
	Score, Lives int

	Actions []string
	Q       []float32 // one value for each action
	Chosen  int       // the action to mark; -1 for none
	Note    string    // why the marked action is not the agent's own choice, such as "SERVE"
	Values  []float32 // the best Q-value of each recent step, oldest first

	Inputs []*image.Gray // the frames that the agent sees, drawn over the foot of the screen
	Keys   [][2]string   // a key and its use, listed under the screen
}

// PlottedValues is how many of Scene.Values fit in the plot.
const PlottedValues = 240

// An Atari pixel is 12:7 on a television; 5:3 is the nearest that keeps every pixel crisp.
const (
	screenWidth, screenHeight = 160 * 5, 210 * 3

	panelWidth = 288
	margin     = 22
	keysHeight = 34

	left, right = screenWidth + margin, screenWidth + panelWidth - margin
)

var (
	panelColor  = color.RGBA{22, 25, 32, 255}
	trackColor  = color.RGBA{38, 43, 54, 255}
	barColor    = color.RGBA{96, 110, 136, 255}
	dimColor    = color.RGBA{150, 160, 178, 255}
	textColor   = color.RGBA{236, 239, 245, 255}
	accentColor = color.RGBA{255, 184, 64, 255}
	lineColor   = color.RGBA{92, 200, 180, 255}
)

// A Painter draws scenes. The zero value is ready to use.
type Painter struct{ canvas }

// Paint draws a scene. The next call reuses the picture.
func (p *Painter) Paint(s *Scene) *image.RGBA {
	size := image.Rect(0, 0, screenWidth+panelWidth, screenHeight)
	if len(s.Keys) > 0 {
		size.Max.Y += keysHeight
	}
	p.prepare(size)
	screen := image.Rect(0, 0, screenWidth, screenHeight)
	if s.Screen != nil && !s.Screen.Rect.Empty() {
		p.enlarge(screen, s.Screen)
	} else {
		p.fill(screen, color.RGBA{A: 255})
	}
	p.fill(image.Rect(screenWidth, 0, size.Max.X, screenHeight), panelColor)

	p.text(p.medium, left, 40, textColor, s.Title)
	p.text(p.small, left, 62, dimColor, s.Status)
	p.text(p.small, left, 104, dimColor, "SCORE")
	p.text(p.large, left, 148, textColor, strconv.Itoa(s.Score))
	p.textRight(p.small, 104, dimColor, "LIVES")
	p.textRight(p.large, 148, textColor, strconv.Itoa(s.Lives))
	p.plot(s.Values, p.bars(s, 192)+34)
	p.inputs(s.Inputs)
	p.keys(s.Keys)
	return p.picture
}

func (p *Painter) textRight(f font.Face, y int, with color.RGBA, text string) {
	p.text(f, right-p.width(f, text), y, with, text)
}

// bars draws the Q-values and returns where they end. The values of one state lie close together,
// so the bars span their range and do not start at zero.
func (p *Painter) bars(s *Scene, top int) (bottom int) {
	p.text(p.small, left, top, dimColor, "Q-VALUE OF EACH ACTION")
	p.textRight(p.small, top-20, accentColor, s.Note)
	pitch := min(34, 270/max(len(s.Actions), 1))
	labelWidth := 0
	for _, name := range s.Actions {
		labelWidth = max(labelWidth, p.width(p.small, name))
	}
	y := top + 12
	for i, name := range s.Actions {
		bar, label := barColor, dimColor
		if i == s.Chosen {
			bar, label = accentColor, accentColor
			p.fill(image.Rect(left-12, y+pitch/2-3, left-6, y+pitch/2+3), accentColor)
		}
		track := image.Rect(left+labelWidth+10, y+pitch/5, right-52, y+pitch-pitch/5)
		p.text(p.small, left, y+pitch/2+5, label, name)
		p.fill(track, trackColor)
		if i < len(s.Q) {
			best := slices.Max(s.Q)
			span := max(best-slices.Min(s.Q), 0.05)
			track.Max.X -= int(0.85 * float32(track.Dx()) * unit((best-s.Q[i])/span))
			p.fill(track, bar)
			p.textRight(p.small, y+pitch/2+5, label, fmt.Sprintf("%.3f", s.Q[i]))
		}
		y += pitch
	}
	return y
}

// unit clamps to [0, 1], NaN included.
func unit(x float32) float32 {
	if x > 0 {
		return min(x, 1)
	}
	return 0
}

func (p *Painter) plot(values []float32, top int) {
	p.text(p.small, left, top, dimColor, "VALUE OVER TIME")
	box := image.Rect(left, top+12, right, screenHeight-margin)
	p.fill(box, trackColor)
	if len(values) == 0 {
		return
	}
	values = values[max(0, len(values)-PlottedValues):]
	low, high := min(slices.Min(values), 0), max(slices.Max(values), 0.1)
	p.textRight(p.small, top, lineColor, fmt.Sprintf("%.2f", values[len(values)-1]))
	p.text(p.small, left+5, box.Min.Y+16, dimColor, fmt.Sprintf("%.1f", high))
	p.text(p.small, left+5, box.Max.Y-5, dimColor, fmt.Sprintf("%.1f", low))
	height := func(i int) int { return box.Max.Y - 22 - int(float32(box.Dy()-44)*unit((values[i]-low)/(high-low))) }
	for i := range values {
		x := right - 3 - len(values) + i
		from := height(max(i-1, 0))
		to := height(i)
		p.fill(image.Rect(x, min(from, to)-1, x+2, max(from, to)+1), lineColor)
	}
}

func (p *Painter) inputs(frames []*image.Gray) {
	const side, gap, top = 168, 16, 350
	if len(frames) == 0 {
		return
	}
	x := (screenWidth - len(frames)*(side+gap) + gap) / 2
	p.fill(image.Rect(x-gap, top-34, screenWidth-x+gap, top+side+gap), panelColor)
	p.text(p.small, x, top-12, dimColor, "WHAT THE AGENT SEES, OLDEST FIRST")
	for i, frame := range frames {
		xdraw.NearestNeighbor.Scale(p.picture, image.Rect(0, 0, side, side).Add(image.Pt(x+i*(side+gap), top)), frame, frame.Rect, xdraw.Src, nil)
	}
}

func (p *Painter) keys(keys [][2]string) {
	p.fill(image.Rect(0, screenHeight, screenWidth+panelWidth, screenHeight+keysHeight), trackColor)
	x := margin
	for _, key := range keys {
		x = p.text(p.small, x, screenHeight+22, accentColor, key[0]) + 7
		x = p.text(p.small, x, screenHeight+22, textColor, key[1]) + 26
	}
}
