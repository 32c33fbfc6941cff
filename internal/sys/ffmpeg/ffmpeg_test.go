package ffmpeg_test

import (
	"slices"
	"testing"

	"github.com/breakout/breakout/internal/sys/ffmpeg"
	"github.com/breakout/breakout/internal/testkit"
)

func TestTheBestEncoderThatWorksIsChosen(t *testing.T) {
	for refuses, want := range map[string]string{"*-preset*": "libx264", "*libx264*": "libopenh264", "*264*": "mpeg4"} {
		testkit.OnPath(t, "ffmpeg", `case "$*" in `+refuses+`) exit 1;; esac`)
		e := testkit.Must(ffmpeg.Find())(t)
		if e.Options[1] != want || slices.Contains(e.Options, "-preset") || (e.Warning != "") != (want == "mpeg4") {
			t.Errorf("without %s: got %+v", refuses, e)
		}
	}
	testkit.OnPath(t, "ffmpeg", "echo broken; exit 1")
	_, err := ffmpeg.Find()
	testkit.Refused(t, err, "broken", ".gif")
}
