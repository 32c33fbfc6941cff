package cli

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/breakout/breakout/internal/modelfile"
	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/lineup"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/sys/folder"
)

// A format is a kind of file that a command writes.
type format struct {
	name    string
	endings []string // the usual one first; "" allows a name without one, such as /dev/stdout
	// replaces reports whether a file that starts so may be written over.
	replaces func(start []byte) bool
}

func sniffedAs(mediaType string) func([]byte) bool {
	return func(start []byte) bool { return strings.HasPrefix(http.DetectContentType(start), mediaType) }
}

var (
	pageFormat  = format{"a page", []string{".html", ".htm", ""}, sniffedAs("text/html")}
	gifFormat   = format{"a GIF", []string{".gif"}, sniffedAs("image/gif")}
	mp4Format   = format{"an MP4", []string{".mp4"}, sniffedAs("video/mp4")}
	pngFormat   = format{"a PNG", []string{".png"}, sniffedAs("image/png")}
	onnxFormat  = format{"an ONNX export", []string{".onnx"}, modelfile.IsOurONNX}
	traceFormat = format{"a trace", []string{".jsonl", ".ndjson", ".json", ".trace", ".txt", ".log", ""}, func(start []byte) bool {
		return bytes.HasPrefix(start, []byte(`{"game":0,"frame":`))
	}}
	latexFormat  = format{"a table of compare's", []string{".tex"}, report.IsOurLaTeX}
	csvFormat    = format{"a table of compare's", []string{".csv"}, report.IsOurCSV}
	pdfFormat    = format{"a figure of compare's", []string{".pdf"}, chart.IsOurPDF}
	scoresFormat = format{"a table of eval's", []string{".csv"}, ledger.IsScores}
	// A model may be the only copy of days of work.
	modelFormat = format{"a model", []string{".safetensors"}, func([]byte) bool { return false }}
)

// An output is a file that the user has named for a flag.
type output struct {
	flag, path string
	formats    []format
}

// format goes by the name's ending, so that a file is what its name says.
func (o output) format() (format, error) {
	var usual []string
	for _, f := range o.formats {
		if slices.Contains(f.endings, strings.ToLower(filepath.Ext(o.path))) {
			return f, nil
		}
		usual = append(usual, f.endings[0])
	}
	return format{}, usagef("%s %s would not be what its name says: end the name with %s", o.flag, o.path, english.WordSeries(usual, "or"))
}

// check refuses an output that would destroy work: a run's or a sweep's own file, one of the agents'
// files, or any file of another kind than the command writes. The lineup may be nil.
func (o output) check(inputs *lineup.Lineup) error {
	refuse := func(what string) error {
		return usagef("%s %s would overwrite %s: choose another name", o.flag, o.path, what)
	}
	for _, name := range []string{o.path, linkEnd(o.path)} {
		if owner := ownerOf(name); owner != "" {
			return refuse(owner)
		}
	}
	f, formatErr := o.format()
	existing, err := os.Stat(o.path)
	if err != nil || !existing.Mode().IsRegular() || existing.Size() == 0 || folder.StandardStream(existing) != nil {
		return formatErr
	}
	for _, input := range filesOf(inputs) {
		if info, err := os.Stat(input); err == nil && os.SameFile(existing, info) {
			return refuse(input + ", which this command reads")
		}
	}
	switch {
	case filepath.Ext(o.path) == modelFormat.endings[0]:
		return refuse("a model")
	case formatErr != nil:
		return formatErr
	case !f.replaces(startOf(o.path)):
		return refuse(fmt.Sprint("a file that is not ", f.name))
	}
	return nil
}

func filesOf(l *lineup.Lineup) (paths []string) {
	if l == nil {
		return nil
	}
	for _, a := range l.Agents {
		paths = append(paths, a.Path, a.ROM)
	}
	return paths
}

// startOf is empty for a file that cannot be read.
func startOf(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 512))
	return start
}

// linkEnd follows symbolic links, also to a file that is not there yet.
func linkEnd(path string) string {
	const mostLinks = 40
	for range mostLinks {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			break
		}
		path = filepath.Join(dir, name)
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		path = target
		if !filepath.IsAbs(target) {
			path = dir + string(filepath.Separator) + target
		}
	}
	return path
}

func ownerOf(path string) string {
	dir, name := filepath.Dir(path), filepath.Base(path)
	switch {
	case name != rundir.ReportFile && slices.Contains(rundir.Files, name) && rundir.IsRun(dir):
		return "the " + name + " of the run in " + dir
	case slices.Contains(ledger.Files, name) && exists(filepath.Join(dir, ledger.File)):
		return "the " + name + " of the sweep in " + dir
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// unusedPath adds a number to a name that is taken.
func unusedPath(stem, ending string) string {
	path := stem + ending
	for n := 2; exists(path); n++ {
		path = fmt.Sprintf("%s-%d%s", stem, n, ending)
	}
	return path
}
