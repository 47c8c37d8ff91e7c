package asm

// An issueTimer estimates when bundles issue, with no branch missed.
type issueTimer struct {
	*program
	cycle int         // the first in which the next bundle can issue
	ready map[Reg]int // the first in which each register can be read
}

func (p *program) newIssueTimer() *issueTimer { return &issueTimer{program: p, ready: map[Reg]int{}} }

// issue moves the time on past some bundles.
func (t *issueTimer) issue(bundles []bundle) {
	for _, b := range bundles {
		for _, in := range b {
			if in == nil {
				continue
			}
			for r := range in.reads {
				t.cycle = max(t.cycle, t.ready[r])
			}
			t.ready[in.result()] = t.cycle + t.latency(in)
		}
		t.cycle += 1 + t.stall(b[evenPipe])
	}
}

// steadyCycles estimates the cycles per trip of a loop, as those of its second trip.
func (p *program) steadyCycles(body []bundle) int {
	t := p.newIssueTimer()
	t.issue(body)
	first := t.cycle
	t.issue(body)
	return t.cycle - first
}
