package render_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/breakout/breakout/internal/testkit"
	"github.com/breakout/breakout/render"
)

func Example() {
	var painter render.Painter
	scene := render.Scene{Actions: []string{"LEFT", "RIGHT"}, Q: []float32{0.4, 0.7}, Chosen: 1}
	second := func(yield func(func() *image.RGBA) bool) {
		for scene.Score < render.FramesPerSecond && yield(func() *image.RGBA { return painter.Paint(&scene) }) {
			scene.Score++
		}
	}
	var file bytes.Buffer
	fmt.Println(render.WriteGIF(&file, second), string(file.Next(6)))
	// Output: <nil> GIF89a
}

func dot(frame int) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, 128, 64))
	draw.Draw(picture, picture.Rect, image.Black, image.Point{}, draw.Src)
	picture.Set(frame/6%128, frame/6%64, color.RGBA{200, uint8(frame / 6), 0, 255})
	return picture
}

func dots(count int, atEnd func()) render.Frames {
	return func(yield func(func() *image.RGBA) bool) {
		for frame := 0; frame < count && yield(func() *image.RGBA { return dot(frame) }); frame++ {
			if frame == count-1 {
				atEnd()
			}
		}
	}
}

func TestAGIFPlaysBackEveryThirdFrameExactly(t *testing.T) {
	var file bytes.Buffer
	testkit.Check(t, render.WriteGIF(&file, dots(60, func() {})))
	video, shown := testkit.Must(gif.DecodeAll(&file))(t), image.NewRGBA(dot(0).Rect)
	if len(video.Image) != 20 || video.Delay[0] != 5 || video.LoopCount != 0 {
		t.Fatalf("%d frames, delay %d, loop count %d", len(video.Image), video.Delay[0], video.LoopCount)
	}
	for i, frame := range video.Image {
		if draw.Draw(shown, frame.Rect, frame, frame.Rect.Min, draw.Over); !bytes.Equal(shown.Pix, dot(3*i).Pix) {
			t.Errorf("frame %d differs", i)
		}
	}
}

func TestALongGIFTakesNoMoreMemory(t *testing.T) {
	heapAtEnd := func(frames int) int {
		var stats runtime.MemStats
		testkit.Check(t, render.WriteGIF(io.Discard, dots(frames, func() {
			runtime.GC()
			runtime.ReadMemStats(&stats)
		})))
		return int(stats.HeapAlloc)
	}
	if short, long := heapAtEnd(30), heapAtEnd(9000); long-short > 50_000 {
		t.Errorf("the heap grew by %d bytes", long-short)
	}
}

func TestEveryPartOfASceneShowsAndLeavesNoTrace(t *testing.T) {
	plain := render.Scene{Actions: []string{"A", "B"}, Q: []float32{1, 2}}
	var painter render.Painter
	want := bytes.Clone(painter.Paint(&plain).Pix)
	for name, change := range map[string]func(*render.Scene){
		"screen": func(s *render.Scene) {
			s.Screen = image.NewPaletted(image.Rect(0, 0, 160, 210), color.Palette{color.White})
		},
		"score":      func(s *render.Scene) { s.Score = 7 },
		"lives":      func(s *render.Scene) { s.Lives = 3 },
		"chosen":     func(s *render.Scene) { s.Chosen = 1 },
		"values":     func(s *render.Scene) { s.Values = []float32{1, 3, 2} },
		"inputs":     func(s *render.Scene) { s.Inputs = []*image.Gray{image.NewGray(image.Rect(0, 0, 84, 84))} },
		"keys":       func(s *render.Scene) { s.Keys = [][2]string{{"Q", "quit"}} },
		"events":     func(s *render.Scene) { s.Events = []render.Event{{Reward: 1}, {LifeLost: true}} },
		"alert":      func(s *render.Scene) { s.Alert = "GAME OVER" },
		"caption":    func(s *render.Scene) { s.Caption = "game 3" },
		"not finite": func(s *render.Scene) { s.Q = []float32{float32(math.NaN()), float32(math.Inf(1))}; s.Values = s.Q },
		"empty":      func(s *render.Scene) { *s = render.Scene{} },
	} {
		scene := plain
		if change(&scene); bytes.Equal(painter.Paint(&scene).Pix, want) {
			t.Errorf("%s: the picture did not change", name)
		}
		if !bytes.Equal(painter.Paint(&plain).Pix, want) {
			t.Errorf("%s: the next picture kept a trace", name)
		}
	}
}

func TestLongTextsStayInTheirOwnPartOfThePicture(t *testing.T) {
	long := strings.Repeat("runs/", 100)
	var painter render.Painter
	for count := 2; count <= 4; count++ {
		scenes := slices.Repeat([]*render.Scene{{}}, count)
		plain := painter.PaintRow(scenes...)
		plain = &image.RGBA{Pix: bytes.Clone(plain.Pix), Stride: plain.Stride, Rect: plain.Rect}
		scenes[0] = &render.Scene{Title: long}
		titled, tile := painter.PaintRow(scenes...), plain.Rect.Dx()/count
		changed := image.Rectangle{}
		for i := range titled.Pix {
			if x, y := i%titled.Stride/4, i/titled.Stride; titled.Pix[i] != plain.Pix[i] {
				changed = changed.Union(image.Rect(x, y, x+1, y+1))
			}
		}
		if changed.Dx() < tile/2 || changed.Max.X > tile {
			t.Errorf("a title covers %v, and its tile is %d wide", changed, tile)
		}
	}
}

func TestAWindowKeepsItsSizeWhateverIsShown(t *testing.T) {
	var painter render.Painter
	bare := painter.Paint(&render.Scene{}).Rect
	frame := image.NewGray(image.Rect(0, 0, 84, 84))
	if full := painter.Paint(&render.Scene{Inputs: slices.Repeat([]*image.Gray{frame}, 4), Saliency: frame, Actions: make([]string, 18)}).Rect; full != bare {
		t.Errorf("%v became %v", bare, full)
	}
}
