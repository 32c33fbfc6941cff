package install

import (
	"testing"
)

// PretendSystem has this system pass for another, such as linux/arm64, for the rest of a test.
func PretendSystem(t *testing.T, other string) {
	was := system
	system = other
	t.Cleanup(func() { system = was })
}

// Pretend has some bytes pass for a release of a game, for the rest of a test. Only one release of
// each game is installed.
func Pretend(t *testing.T, md5, game string) {
	releases[md5] = release{game: game}
	t.Cleanup(func() { delete(releases, md5) })
}
