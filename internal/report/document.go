// Package report turns any runs, or the table of any sweep, into pages and figures.
package report

import (
	"errors"
	"io"
	"path/filepath"

	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/report/page"
	"github.com/breakout/breakout/internal/sys/outfile"
)

// A Document is a page, and the figures that are also files beside it.
type Document struct {
	page.Page
	Images map[string]chart.Figure // by file name, without its ending
}

// Write saves the page at a path, and each image beside it as SVG and PNG.
func (d Document) Write(path string) error {
	for name, figure := range d.Images {
		stem := filepath.Join(filepath.Dir(path), name)
		if err := errors.Join(writeImage(stem+".svg", figure.SVG), writeImage(stem+".png", figure.PNG)); err != nil {
			return err
		}
	}
	return outfile.Write(path, d.Encode)
}

func writeImage(path string, draw func() ([]byte, error)) error {
	return outfile.Write(path, func(w io.Writer) error {
		data, err := draw()
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	})
}
