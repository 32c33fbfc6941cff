package chart

import (
	"slices"
	"strings"
	"unicode/utf8"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A legend stands in columns under its chart, where it can hide no data.
type legend []legendEntry

type legendEntry struct {
	label string
	marks []plot.Thumbnailer // none on the later rows of a label
}

// add wraps a long label onto further rows.
func (l *legend) add(label string, mark plot.Thumbnailer) {
	const rowRunes = 64
	row := legendEntry{marks: []plot.Thumbnailer{mark}}
	for word := range strings.FieldsSeq(label) {
		if row.label != "" && utf8.RuneCountInString(row.label+word) >= rowRunes {
			*l = append(*l, row)
			row = legendEntry{}
		}
		row.label = strings.TrimSpace(row.label + " " + word)
	}
	*l = append(*l, row)
}

const legendRowHeight vg.Length = 13

func newLegendColumn() plot.Legend {
	column := plot.NewLegend()
	sans(&column.TextStyle, 9)
	column.Top, column.Left = true, true
	column.Padding = legendRowHeight - column.TextStyle.Height("x")
	return column
}

// layout fits as many columns as it can into a width.
func (l legend) layout(width vg.Length) (rows int, columnWidth vg.Length) {
	const gap = 20 // enough for a browser that sets the labels in a wider font
	column := newLegendColumn()
	for _, entry := range l {
		columnWidth = max(columnWidth, column.ThumbnailWidth+column.TextStyle.Width(entry.label)+gap)
	}
	if len(l) == 0 {
		return 0, 0
	}
	columns := max(1, int(width/columnWidth))
	if slices.ContainsFunc(l, func(entry legendEntry) bool { return entry.marks == nil }) {
		columns = 1
	}
	return (len(l) + columns - 1) / columns, columnWidth
}

func (l legend) height(width vg.Length) vg.Length {
	rows, _ := l.layout(width)
	return vg.Length(rows) * legendRowHeight
}

func (l legend) draw(c draw.Canvas) {
	rows, columnWidth := l.layout(c.Size().X)
	for entries := range slices.Chunk(l, max(rows, 1)) {
		column := newLegendColumn()
		for _, entry := range entries {
			column.Add(entry.label, entry.marks...)
		}
		column.Draw(c)
		c.Min.X += columnWidth
	}
}
