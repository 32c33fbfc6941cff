package render

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/breakout/breakout/internal/testkit"
)

func TestAChangingPictureGetsTheColoursThatFFmpegWouldGiveIt(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	picture := image.NewRGBA(image.Rect(0, 0, 70, 20))
	yuv := newYUVPicture(picture.Rect)
	for range 30 {
		corner := image.Pt(rng.IntN(70), rng.IntN(20))
		colour := color.RGBA{uint8(rng.Int()), uint8(rng.Int()), uint8(rng.Int()), 255}
		draw.Draw(picture, image.Rectangle{corner, corner.Add(image.Pt(1+rng.IntN(20), 1+rng.IntN(5)))}, image.NewUniform(colour), image.Point{}, draw.Src)
		yuv.show(picture)
	}
	convert := exec.Command("ffmpeg", strings.Fields("-f rawvideo -pixel_format rgba -video_size 70x20 -i pipe: -sws_flags area -pix_fmt yuv420p -f rawvideo pipe:")...)
	convert.Stdin = bytes.NewReader(picture.Pix)
	want := testkit.Must(convert.Output())(t)
	if len(want) != len(yuv.planes) {
		t.Fatalf("got %d bytes, want %d", len(yuv.planes), len(want))
	}
	for i, got := range yuv.planes {
		if miss := int(got) - int(want[i]); miss < -1 || miss > 1 {
			t.Fatalf("byte %d is %d, want %d", i, got, want[i])
		}
	}
}
