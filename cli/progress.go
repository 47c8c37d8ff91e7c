package cli

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	barDelay    = 300 * time.Millisecond // the wait before a bar first appears
	barInterval = 100 * time.Millisecond // the shortest time between redraws
	barColumns  = 30
)

// A progress is a bar on standard error. It is drawn only on a terminal, and
// only for work that outlasts barDelay. Errors in drawing it are ignored.
type progress struct {
	env   *env
	what  string // the bar's label
	start time.Time
	bar   *progressbar.ProgressBar // nil until it first appears
}

func newProgress(e *env, what string) *progress {
	return &progress{env: e, what: what, start: time.Now()}
}

// unknownTotal is the total of work whose end is not known. The bar is then a spinner.
const unknownTotal = -1

// set shows how much of the total is done.
func (p *progress) set(done, total int64) {
	if p.bar == nil {
		f, isFile := p.env.stderr.(*os.File)
		if time.Since(p.start) < barDelay || !isFile || !term.IsTerminal(int(f.Fd())) {
			return
		}
		p.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(f),
			progressbar.OptionSetDescription(p.what),
			progressbar.OptionThrottle(barInterval),
			progressbar.OptionSetWidth(barColumns))
	}
	if total != unknownTotal {
		p.bar.ChangeMax64(max(total, done+1)) // a full bar would not be drawn again
	}
	p.bar.Set64(done)
}

// count is like set, but has the signature of the progress callbacks of [bench.Runner] and package reports.
func (p *progress) count(done, total int) { p.set(int64(done), int64(total)) }

func (p *progress) clear() {
	if p.bar != nil {
		p.bar.Clear()
	}
}
