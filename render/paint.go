package render

import (
	"image"
	"image/color"
	"strconv"
)

// An Atari pixel is 12:7 on a television. Each size here is the nearest that keeps every pixel crisp.
var (
	largeScreen  = image.Pt(PanelLeft, 210*3)
	mediumScreen = image.Pt(160*3, 210*2)
	smallScreen  = image.Pt(160*2, 210*1)
)

const (
	panelWidth = 398 // four frames and their margins
	margin     = 22
)

var (
	panelColor  = color.RGBA{22, 25, 32, 255}
	trackColor  = color.RGBA{38, 43, 54, 255}
	barColor    = color.RGBA{96, 110, 136, 255}
	dimColor    = color.RGBA{150, 160, 178, 255}
	textColor   = color.RGBA{236, 239, 245, 255}
	accentColor = color.RGBA{255, 184, 64, 255}
	lineColor   = color.RGBA{92, 200, 180, 255}
	lossColor   = color.RGBA{255, 105, 105, 255}
	glowColor   = color.RGBA{40, 225, 255, 255}
)

// A Painter draws scenes. The zero value is ready to use.
type Painter struct{ canvas }

// PanelLeft is where the panel starts, to the right of the game's screen, in the picture that Paint draws.
const PanelLeft = 160 * 5

// Paint draws a scene. The next call reuses the picture, whose size depends on the Keys alone.
func (p *Painter) Paint(s *Scene) *image.RGBA {
	p.begin(largeScreen.Add(image.Pt(panelWidth, 0)), s.Keys)
	p.screen(image.Rectangle{Max: largeScreen}, s)

	left, right := largeScreen.X+margin, largeScreen.X+panelWidth-margin
	p.text(p.medium, left, 36, textColor, p.fitEnd(p.medium, s.Title, right-left))
	p.text(p.small, left, 58, dimColor, p.fitStart(p.small, s.Caption, right-left))
	p.text(p.small, left, 77, dimColor, p.fitStart(p.small, s.Status, right-left))
	p.text(p.small, left, 108, dimColor, "SCORE")
	p.textRight(p.small, right, 108, dimColor, "LIVES")
	p.text(p.small, (left+right-p.width(p.small, s.Alert))/2, 108, lossColor, s.Alert)
	p.text(p.large, left, 150, textColor, strconv.Itoa(s.Score))
	p.textRight(p.large, right, 150, textColor, strconv.Itoa(s.Lives))

	rest := image.Rect(left, 172, right, largeScreen.Y-margin)
	rest.Min.Y = p.bars(rest, s) + 12
	if len(s.Inputs) > 0 {
		rest.Max.Y = p.inputs(rest, s.Inputs) - 12
	}
	p.strip(rest, s)
	return p.picture
}

// PaintRow draws scenes side by side, without their Q and Inputs. The first one's Caption, Status and
// Keys stand for all. The next call reuses the picture.
func (p *Painter) PaintRow(scenes ...*Scene) *image.RGBA {
	const gap, screenTop, stripHeight = 14, 98, 110
	if len(scenes) == 0 {
		scenes = []*Scene{{}}
	}
	screen := mediumScreen
	if len(scenes) > 2 {
		screen = smallScreen
	}
	first, foot := scenes[0], screenTop+screen.Y
	size := image.Pt(gap+len(scenes)*(screen.X+gap), foot+30+stripHeight+gap)
	p.begin(size, first.Keys)
	captionEnd := p.text(p.small, gap, 24, dimColor, p.fitStart(p.small, first.Caption, size.X/2))
	p.textRight(p.small, size.X-gap, 24, dimColor, p.fitStart(p.small, first.Status, size.X-captionEnd-2*gap))

	for i, s := range scenes {
		left := gap + i*(screen.X+gap)
		right := left + screen.X
		p.text(p.medium, left, 58, textColor, p.fitEnd(p.medium, s.Title, screen.X))
		scoreStart := p.text(p.small, left, 86, dimColor, "SCORE ")
		p.text(p.medium, scoreStart, 86, textColor, strconv.Itoa(s.Score))
		livesStart := p.textRight(p.medium, right, 86, textColor, strconv.Itoa(s.Lives))
		p.textRight(p.small, livesStart, 86, dimColor, "LIVES ")
		p.screen(image.Rect(left, screenTop, right, foot), s)
		if s.Chosen >= 0 && s.Chosen < len(s.Actions) {
			p.text(p.small, left, foot+20, accentColor, s.Actions[s.Chosen])
		}
		if s.Alert != "" {
			p.textRight(p.small, right, foot+20, lossColor, s.Alert)
		} else {
			p.textRight(p.small, right, foot+20, accentColor, s.Note)
		}
		p.strip(image.Rect(left, foot+30, right, foot+30+stripHeight), s)
	}
	return p.picture
}

// begin clears a picture with room for the scenes, and lists the keys under that.
func (p *Painter) begin(scenes image.Point, keys [][2]string) {
	const rowHeight, padding, keyGap, useGap = 22, 6, 7, 24
	p.loadFonts()
	places := make([]image.Point, len(keys))
	next, height := image.Pt(margin, scenes.Y+rowHeight), scenes.Y
	for i, key := range keys {
		width := p.width(p.small, key[0]) + keyGap + p.width(p.small, key[1])
		if next.X+width > scenes.X-margin && next.X > margin {
			next = image.Pt(margin, next.Y+rowHeight)
		}
		places[i] = next
		next.X += width + useGap
		height = next.Y + 2*padding
	}
	p.resize(image.Rect(0, 0, scenes.X, height))
	p.fill(image.Rectangle{Max: scenes}, panelColor)
	p.fill(image.Rect(0, scenes.Y, scenes.X, height), trackColor)
	for i, key := range keys {
		end := p.text(p.small, places[i].X, places[i].Y, accentColor, key[0])
		p.text(p.small, end+keyGap, places[i].Y, textColor, key[1])
	}
}
