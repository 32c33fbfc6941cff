package modelfile

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"strings"
)

// An archive is a zip whose files may lie in one folder, as they do when PyTorch writes it or
// someone packs it again.
type archive struct{ *zip.Reader }

func openArchive(r io.ReaderAt, size int64) (archive, error) {
	reader, err := zip.NewReader(r, size)
	if err != nil {
		return archive{}, fmt.Errorf("it is a zip that is cut short or damaged (%w): copy it again", err)
	}
	return archive{reader}, nil
}

// find returns the only file of that name, or nil.
func (a archive) find(name string) (found *zip.File) {
	for _, file := range a.File {
		if file.Name != name && !strings.HasSuffix(file.Name, "/"+name) {
			continue
		}
		if found != nil {
			return nil
		}
		found = file
	}
	return found
}

// unpack goes by the size that the zip declares, to which package zip then holds the data.
func (a archive) unpack(name string, maxBytes uint64) ([]byte, error) {
	file := a.find(name)
	if file == nil {
		return nil, fmt.Errorf("its part %.64q is missing: copy it again", name)
	}
	if file.UncompressedSize64 > maxBytes {
		return nil, fmt.Errorf("its part %.64q is too large: %d bytes unpacked, and the limit is %d", name, file.UncompressedSize64, maxBytes)
	}
	var data []byte
	contents, err := file.Open()
	if err == nil {
		defer contents.Close()
		data, err = io.ReadAll(contents)
	}
	// PyTorch can be told to save with no checksums, and then writes zeros.
	if err != nil && (!errors.Is(err, zip.ErrChecksum) || file.CRC32 != 0) {
		return nil, fmt.Errorf("its part %.64q is damaged (%w): copy it again", name, err)
	}
	return data, nil
}
