package render

// This file has the parts of the panel. Each draws a label at the top of the room that it is given.

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	xdraw "golang.org/x/image/draw"
)

// A label's baseline is this far down, and what it labels starts further down.
const labelBaseline, labelHeight = 14, 22

// bars draws the Q-values and returns where they end. The values of one state lie close together,
// so the bars span their range and do not start at zero.
func (p *Painter) bars(room image.Rectangle, s *Scene) (bottom int) {
	const mostRows, mostHeight, columnGap = 9, 162, 16
	p.text(p.small, room.Min.X, room.Min.Y+labelBaseline, dimColor, "Q-VALUE OF EACH ACTION")
	p.textRight(p.small, room.Max.X, room.Min.Y+labelBaseline, accentColor, s.Note)
	face, columns := p.small, 1
	if len(s.Actions) > mostRows {
		face, columns = p.tiny, 2
	}
	rows := max(1, (len(s.Actions)+columns-1)/columns)
	pitch := min(30, mostHeight/rows)
	width := (room.Dx()+columnGap)/columns - columnGap
	nameWidth, valueWidth := 0, p.width(face, "-0.000")
	for _, name := range s.Actions {
		nameWidth = max(nameWidth, p.width(face, name))
	}
	top := room.Min.Y + labelHeight
	for i, name := range s.Actions {
		left, y := room.Min.X+i/rows*(width+columnGap), top+i%rows*pitch
		bar, label := barColor, dimColor
		if i == s.Chosen {
			bar, label = accentColor, accentColor
			p.fill(image.Rect(left-10, y+pitch/2-3, left-4, y+pitch/2+3), accentColor)
		}
		track := image.Rect(left+nameWidth+6, y+pitch/5, left+width-valueWidth-4, y+pitch-pitch/5)
		p.text(face, left, y+pitch/2+5, label, name)
		p.fill(track, trackColor)
		if i < len(s.Q) {
			best := slices.Max(s.Q)
			span := max(best-slices.Min(s.Q), 0.05)
			track.Max.X -= int(0.85 * float32(track.Dx()) * unit((best-s.Q[i])/span))
			p.fill(track, bar)
			p.textRight(face, left+width, y+pitch/2+5, label, fourDigits(s.Q[i]))
		}
	}
	return top + rows*pitch
}

// fourDigits has about the same width for any value.
func fourDigits(value float32) string {
	if math.Abs(float64(value)) < 10 {
		return fmt.Sprintf("%.3f", value)
	}
	return fmt.Sprintf("%#.4g", value)
}

// unit clamps to [0, 1], NaN included.
func unit(x float32) float32 {
	if x > 0 {
		return min(x, 1)
	}
	return 0
}

// strip plots the recent values, with a tick for each reward and a line for each lost life.
func (p *Painter) strip(room image.Rectangle, s *Scene) {
	const scaleWidth, tickHeight = 38, 9
	baseline := room.Min.Y + labelBaseline
	p.text(p.small, room.Min.X, baseline, dimColor, "VALUE OVER TIME")
	legendStart := p.textRight(p.tiny, room.Max.X, baseline, lossColor, "LOST LIFE")
	p.textRight(p.tiny, legendStart-12, baseline, accentColor, "REWARD")
	room.Min.Y += labelHeight
	p.fill(room, trackColor)

	box := image.Rect(room.Min.X+scaleWidth, room.Min.Y, room.Max.X-4, room.Max.Y)
	xOf := func(stepsAgo int) int { return box.Max.X - stepsAgo*box.Dx()/PlottedValues }
	events := s.Events[max(0, len(s.Events)-PlottedValues):]
	for i, event := range events {
		x := xOf(len(events) - 1 - i)
		if event.LifeLost {
			p.fill(image.Rect(x-1, box.Min.Y, x+1, box.Max.Y), lossColor)
		}
		if event.Reward > 0 {
			p.fill(image.Rect(x-1, box.Max.Y-tickHeight, x+1, box.Max.Y), accentColor)
		} else if event.Reward < 0 {
			p.fill(image.Rect(x-1, box.Min.Y, x+1, box.Min.Y+tickHeight), accentColor)
		}
	}

	values := s.Values[max(0, len(s.Values)-PlottedValues):]
	known := slices.DeleteFunc(slices.Clone(values), isNaN)
	if len(known) == 0 {
		return
	}
	low, high := min(slices.Min(known), 0), max(slices.Max(known), 0.1)
	top, bottom := box.Min.Y+tickHeight+3, box.Max.Y-tickHeight-3
	p.text(p.tiny, room.Min.X+4, top+4, dimColor, fmt.Sprintf("%.2g", high))
	p.text(p.tiny, room.Min.X+4, bottom+4, dimColor, fmt.Sprintf("%.2g", low))
	yOf := func(value float32) int { return bottom - int(float32(bottom-top)*unit((value-low)/(high-low))) }
	last := float32(math.NaN())
	for i, value := range values {
		if isNaN(last) {
			last = value
		}
		if isNaN(value) {
			value = last // the line holds its level where the network was not asked
		}
		if !isNaN(value) {
			stepsAgo := len(values) - 1 - i
			p.fill(image.Rect(xOf(stepsAgo+1), yOf(max(last, value))-1, xOf(stepsAgo)+1, yOf(min(last, value))+1), lineColor)
		}
		last = value
	}
}

func isNaN(x float32) bool { return math.IsNaN(float64(x)) }

// inputs draws the frames at the foot of the room, and returns where they start.
func (p *Painter) inputs(room image.Rectangle, frames []*image.Gray) (top int) {
	const mostSide, gap = 84, 6
	side := min(mostSide, (room.Dx()+gap)/len(frames)-gap)
	top = room.Max.Y - side - labelHeight
	p.text(p.small, room.Min.X, top+labelBaseline, dimColor, "WHAT THE AGENT SEES, OLDEST FIRST")
	for i, frame := range frames {
		place := image.Rect(0, 0, side, side).Add(image.Pt(room.Min.X+i*(side+gap), room.Max.Y-side))
		xdraw.NearestNeighbor.Scale(p.picture, place, frame, frame.Rect, xdraw.Src, nil)
	}
	return top
}

// screen draws the game, with its saliency.
func (p *Painter) screen(to image.Rectangle, s *Scene) {
	if s.Screen == nil || s.Screen.Rect.Empty() {
		p.fill(to, color.RGBA{A: 255})
		return
	}
	colored := colorIn(s.Screen)
	if s.Saliency != nil && !s.Saliency.Rect.Empty() {
		addGlow(colored, s.Saliency)
	}
	p.enlarge(to, colored)
	p.text(p.tiny, to.Min.X+6, to.Max.Y-5, glowColor, s.SaliencyNote)
}

// addGlow lights a picture up where the strengths are high.
func addGlow(picture *image.RGBA, strengths *image.Gray) {
	const (
		levels   = 12   // few enough for a GIF's palette
		covered  = 0.45 // of the picture under the full glow, so that it shows on white too
		fullGlow = 0.8
	)
	stretched := image.NewRGBA(picture.Rect)
	xdraw.ApproxBiLinear.Scale(stretched, stretched.Rect, strengths, strengths.Rect, xdraw.Src, nil)
	light := [3]float32{float32(glowColor.R), float32(glowColor.G), float32(glowColor.B)}
	for i := 0; i < len(picture.Pix); i += 4 {
		glow := float32(int(stretched.Pix[i])*levels/255) / levels
		for channel := range light {
			own := float32(picture.Pix[i+channel]) * (1 - covered*glow)
			picture.Pix[i+channel] = uint8(min(255, own+fullGlow*glow*light[channel]))
		}
	}
}
