package web

import (
	"context"
	"slices"
	"time"

	"github.com/breakout/breakout/internal/report"
	"github.com/breakout/breakout/internal/report/chart"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/run/status"
)

// runNews is how the runs behind the agents stand. It never changes; a newer one replaces it.
type runNews struct {
	Runs []runView `json:"runs"`
}

type runView struct {
	Name   string      `json:"name"`
	Status string      `json:"status"`
	Curves []curveView `json:"curves"`
}

type curveView struct {
	Title string `json:"title"`
	SVG   string `json:"svg"`
}

// followRuns looks at the runs' folders every few seconds, while a browser is open.
func (b *broadcast) followRuns(ctx context.Context) {
	const period, idlePeriod = 3 * time.Second, 100 * time.Millisecond
	views := make([]runView, len(b.runs))
	for wait := time.Duration(0); len(b.runs) > 0; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		b.mu.Lock()
		watched := len(b.browsers) > 0
		b.mu.Unlock()
		if wait = idlePeriod; !watched {
			continue
		}
		start, changed := time.Now(), false
		for i, path := range b.runs {
			changed = views[i].refresh(path) || changed
		}
		if changed {
			b.change(func() { b.runNews = &runNews{slices.Clone(views)} })
		}
		wait = max(period, 20*time.Since(start)) // so that a long log takes little from training
	}
}

// refresh reports whether anything has changed. A folder that cannot be read keeps its last curves.
func (v *runView) refresh(path string) bool {
	before := v.Status
	now, err := status.Read(path)
	if now.State == rundir.StateRunning {
		now.Command = "" // which is the one that shows this page
	}
	if v.Name, v.Status = path, now.String(); err == nil && v.Status != before {
		err = v.draw(path)
	}
	if err != nil {
		v.Status = err.Error()
	}
	return v.Status != before
}

func (v *runView) draw(path string) error {
	dir, err := rundir.OpenAsMade(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	row, err := ledger.FromRun(dir)
	if err != nil {
		return err
	}
	v.Curves = nil
	for _, c := range report.Curves(row) {
		svg, err := chart.Figure{c}.SVG()
		if err != nil {
			return err
		}
		v.Curves = append(v.Curves, curveView{c.Title, string(svg)})
	}
	return nil
}
