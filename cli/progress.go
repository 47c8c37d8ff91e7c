package cli

import (
	"io"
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
		if time.Since(p.start) < barDelay || !isTerminal(p.env.stderr) {
			return
		}
		p.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(p.env.stderr),
			progressbar.OptionSetDescription(p.what),
			progressbar.OptionThrottle(barInterval),
			progressbar.OptionSetWidth(barColumns))
	}
	if total != unknownTotal {
		// The total may yet grow, and a bar that has once been full is not drawn again. So keep it short of full.
		p.bar.ChangeMax64(max(total, done+1))
	}
	p.bar.Set64(done)
}

func isTerminal(w io.Writer) bool {
	f, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(f.Fd()))
}

// count is like set, but has the signature of the progress callbacks of [bench.Runner] and package reports.
func (p *progress) count(done, total int) { p.set(int64(done), int64(total)) }

// clear erases the bar, so that other text can be printed.
func (p *progress) clear() {
	if p.bar != nil {
		p.bar.Clear()
	}
}
