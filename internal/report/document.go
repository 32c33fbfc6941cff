// Package report turns any runs, or the table of any sweep, into pages and figures.
package report

import (
	"cmp"
	"maps"
	"path/filepath"

	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/sys/folder"
)

// A Document is a page, and the figures that are also files beside it.
type Document struct {
	Page
	Images map[string]chart.Figure // by file name, without its ending
	extra  map[string]chart.Figure // images that are written only on request
}

// addExtraImage adds charts to the image of that name.
func (d *Document) addExtraImage(name string, charts []chart.Chart) {
	if d.extra == nil {
		d.extra = map[string]chart.Figure{}
	}
	d.extra[name] = append(d.extra[name], charts...)
}

// IncludeExtraImages has Write save the score plots and curves of any runs, and not only the paper's figures.
func (d *Document) IncludeExtraImages() {
	if d.Images == nil {
		d.Images = map[string]chart.Figure{}
	}
	maps.Copy(d.Images, d.extra)
}

// Write saves the page at a path, and each image beside it as SVG and PNG.
func (d Document) Write(path string) error {
	if err := folder.WriteFile(path, d.Encode); err != nil {
		return err
	}
	return d.writeImages(func(name string, fill folder.Fill) error {
		return folder.WriteFile(filepath.Join(filepath.Dir(path), name), fill)
	})
}

// WriteIn is Write for a file of an open folder.
func (d Document) WriteIn(dir *folder.Folder, name string) error {
	if err := dir.Write(name, d.Encode); err != nil {
		return err
	}
	return d.writeImages(dir.Write)
}

func (d Document) writeImages(write func(name string, fill folder.Fill) error) error {
	for name, figure := range d.Images {
		svg, svgErr := figure.SVG()
		png, pngErr := figure.PNG()
		if err := cmp.Or(svgErr, pngErr); err != nil {
			return err
		}
		if err := cmp.Or(write(name+".svg", folder.Bytes(svg)), write(name+".png", folder.Bytes(png))); err != nil {
			return err
		}
	}
	return nil
}
