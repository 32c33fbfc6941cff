package install

import (
	"strings"
	"testing"
)

func TestOtherSystemsGetAdviceThatCanWork(t *testing.T) {
	for system, want := range map[[2]string]string{{"darwin", "arm64"}: "virtual machine", {"linux", "arm64"}: "-DBUILD_SHARED_LIBS=ON"} {
		if err := checkSystem(system[0], system[1]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v", system, err)
		}
	}
}

// Pretend has some bytes pass for a release of a game, for the rest of a test. Only one release of
// each game is installed.
func Pretend(t *testing.T, md5, game string) {
	releases[md5] = release{game: game}
	t.Cleanup(func() { delete(releases, md5) })
}
