package render

import (
	"slices"
	"testing"

	"github.com/breakout/breakout/internal/testkit"
)

func TestTheBestEncoderThatWorksIsChosen(t *testing.T) {
	for refuses, want := range map[string]string{"nothing": "libx264", "*-preset*": "h264", "*libx264*": "h264"} {
		testkit.OnPath(t, "ffmpeg", `case "$*" in `+refuses+`) exit 1;; esac`)
		if encoder := testkit.Must(findEncoder())(t); !slices.Contains(encoder, want) {
			t.Errorf("without %s: got %q", refuses, encoder)
		}
	}
	testkit.OnPath(t, "ffmpeg", "echo broken; exit 1")
	_, err := findEncoder()
	testkit.Refused(t, err, "broken", ".gif")
}
