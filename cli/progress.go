package cli

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A progress is a bar on standard error. It is drawn only on a terminal, and
// only for work that lasts long enough to wonder about.
type progress struct {
	env   *env
	what  string
	start time.Time
	bar   *progressbar.ProgressBar
}

func newProgress(e *env, what string) *progress {
	return &progress{env: e, what: what, start: time.Now()}
}

// unknownTotal is the total of work whose end is not known. The bar is then a spinner.
const unknownTotal = -1

// set shows that done of total is done.
func (p *progress) set(done, total int64) {
	if p.bar == nil {
		const delay = 300 * time.Millisecond
		f, ok := p.env.stderr.(*os.File)
		if time.Since(p.start) < delay || !ok || !term.IsTerminal(int(f.Fd())) {
			return
		}
		p.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(f),
			progressbar.OptionSetDescription(p.what),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetWidth(30))
	}
	if total >= 0 {
		p.bar.ChangeMax64(max(total, done+1)) // a full bar would not be drawn again
	}
	p.bar.Set64(done)
}

func (p *progress) count(done, total int) { p.set(int64(done), int64(total)) }

func (p *progress) clear() {
	if p.bar != nil {
		p.bar.Clear()
	}
}
