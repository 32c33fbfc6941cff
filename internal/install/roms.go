package install

import (
	"archive/zip"
	"cmp"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/breakout/breakout/internal/sys/infile"
)

// Limits on what is searched for ROMs.
const (
	maxROMBytes = 512 << 10
	maxZipBytes = 256 << 20
	maxFiles    = 50_000
)

// A ROM is a cartridge that ALE knows.
type ROM struct {
	Game, MD5 string
	Data      []byte
	Path      string // the file that holds it alone, if there is one
}

// FileName is the name under which ALE recognises the ROM.
func (r ROM) FileName() string { return r.Game + ".bin" }

// ROMsDir is the folder that is searched for a game by name.
func ROMsDir() (string, error) {
	if dir := os.Getenv(ROMsVariable); dir != "" {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return "", fmt.Errorf("%s is %s, which is not a folder: correct it or unset it", ROMsVariable, dir)
		}
		return dir, nil
	}
	home, err := Home()
	return romsIn(home), err
}

// FindROM returns a game's ROM from source, a file, folder or zip, or from ROMsDir if source is
// empty. With no game named, it takes the source's only game, or else DefaultGame.
func FindROM(source, game string) (rom ROM, err error) {
	if game != "" {
		if game, err = GameName(game); err != nil {
			return ROM{}, err
		}
	}
	if source == "" {
		return installedROM(cmp.Or(game, DefaultGame))
	}
	roms, err := Scan(source)
	if err != nil {
		return ROM{}, err
	}
	games := slices.Sorted(maps.Keys(roms))
	if game == "" && len(games) == 1 {
		game = games[0]
	}
	game = cmp.Or(game, DefaultGame)
	rom, ok := roms[game]
	if !ok {
		return ROM{}, fmt.Errorf("%s holds %.200s, not %s: name another ROM or another game", source, strings.Join(games, ", "), game)
	}
	return rom, nil
}

func installedROM(game string) (ROM, error) {
	dir, err := ROMsDir()
	if err != nil {
		return ROM{}, err
	}
	for _, source := range []string{filepath.Join(dir, game+".bin"), dir} {
		if roms, _ := Scan(source); roms[game].Data != nil {
			return roms[game], nil
		}
	}
	if os.Getenv(ROMsVariable) != "" {
		return ROM{}, fmt.Errorf("no ROM of %s in %s (%s): put one there, unset the variable, or pass --rom", game, dir, ROMsVariable)
	}
	if !slices.Contains(fetchedGames(), game) {
		return ROM{}, fmt.Errorf("no ROM of %s in %s, and `breakout setup` lacks that game: pass your own with --rom, or install it with `breakout setup --rom`", game, dir)
	}
	return ROM{}, fmt.Errorf("no ROM of %s in %s: run `breakout setup`, or pass your own with --rom", game, dir)
}

// InstalledRelease returns the path of a ROM that `setup --rom` has set aside for another release,
// or "" if there is none.
func InstalledRelease(md5 string) string {
	home, err := Home()
	path := setAsidePath(home, ROM{Game: releases[md5].game, MD5: md5})
	if _, statErr := os.Stat(path); err != nil || statErr != nil {
		return ""
	}
	return path
}

func setAsidePath(home string, rom ROM) string {
	return filepath.Join(home, "replaced-roms", rom.MD5, rom.FileName())
}

// Scan returns, by game, the ROMs in a file, a folder or a zip. It knows them by content alone, and
// of two releases takes the one that ALE lists.
func Scan(source string) (map[string]ROM, error) {
	s := scanner{found: map[string]ROM{}}
	var err error
	if info, statErr := os.Stat(source); statErr == nil && info.IsDir() {
		err = s.folder(source)
	} else {
		err = s.file(source)
	}
	if len(s.found) == 0 && s.packed != "" {
		err = fmt.Errorf("%s is an archive that breakout cannot look into: unpack it first, and name the folder or the zip that comes out", s.packed)
	}
	if err == nil && len(s.found) == 0 {
		err = fmt.Errorf("%s holds no ROM that ALE knows: see roms-instructions for the checksums", source)
	}
	return s.found, err
}

var errTooManyFiles = fmt.Errorf("more than %d files to search for ROMs: name a smaller folder or zip", maxFiles)

type scanner struct {
	found  map[string]ROM
	files  int
	packed string // an archive that was passed over
}

// archiveStarts are the first bytes of gzip, bzip2, xz, Zstandard, RAR and 7-Zip files.
var archiveStarts = []string{"\x1f\x8b", "BZh", "\xfd7zXZ", "\x28\xb5\x2f\xfd", "Rar!", "7z\xbc\xaf"}

func isArchive(name, start string) bool {
	return slices.ContainsFunc(archiveStarts, func(magic string) bool { return strings.HasPrefix(start, magic) }) ||
		slices.Contains([]string{".tar", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".rar", ".7z", ".zip"}, strings.ToLower(filepath.Ext(name)))
}

func (s *scanner) folder(dir string) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		s.files++
		if s.files > maxFiles {
			return errTooManyFiles
		}
		if err == nil && !entry.IsDir() {
			_ = s.file(filepath.Join(dir, path)) // a folder may hold anything beside its ROMs
		}
		return nil
	})
}

func (s *scanner) file(path string) error {
	file, size, err := infile.Open(path, "ROM", maxZipBytes)
	if err != nil {
		return err
	}
	defer file.Close()
	var magic [8]byte
	n, _ := file.ReadAt(magic[:], 0) // a short file is refused below
	start := string(magic[:n])
	if strings.HasPrefix(start, "PK\x03\x04") {
		if err := s.archive(path, file, size); err != nil {
			return fmt.Errorf("cannot read the zip %s: %w", path, err)
		}
		return nil
	}
	if isArchive(path, start) && !strings.EqualFold(filepath.Ext(path), ".zip") {
		s.packed = path
	}
	switch {
	case size == 0:
		return fmt.Errorf("%s is empty, so it is no ROM: copy it again", path)
	case size > maxROMBytes:
		return fmt.Errorf("%s is too large for a ROM: %d bytes, and the limit is %d", path, size, maxROMBytes)
	}
	return s.identify(file, path)
}

func (s *scanner) archive(path string, r io.ReaderAt, size int64) error {
	archive, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked, so names do not matter
		return err
	}
	for _, entry := range archive.File {
		s.files++
		if s.files > maxFiles {
			return errTooManyFiles
		}
		if isArchive(entry.Name, "") {
			s.packed = fmt.Sprintf("%.200s in %s", entry.Name, path)
		}
		if entry.UncompressedSize64 > maxROMBytes {
			continue
		}
		if contents, err := entry.Open(); err == nil {
			_ = s.identify(contents, "") // a zip may hold anything beside its ROMs
			_ = contents.Close()
		}
	}
	return nil
}

func (s *scanner) identify(from io.Reader, path string) error {
	data, err := io.ReadAll(io.LimitReader(from, maxROMBytes))
	if err != nil {
		return err
	}
	sum := fmt.Sprintf("%x", md5.Sum(data))
	r, ok := releases[sum]
	if !ok {
		return fmt.Errorf("%s is not a ROM that ALE knows (its MD5 is %s): it may be damaged or another release; see roms-instructions", path, sum)
	}
	if _, second := s.found[r.game]; !second || !r.is(markOther) {
		s.found[r.game] = ROM{r.game, sum, data, path}
	}
	return nil
}
