package asm

// An issueTimer estimates when bundles issue, assuming that no branch is mispredicted.
type issueTimer struct {
	*program
	cycle int         // the first cycle in which the next bundle can issue
	ready map[Reg]int // the first cycle in which each register's value can be read
}

func (p *program) newIssueTimer() *issueTimer { return &issueTimer{program: p, ready: map[Reg]int{}} }

// issue advances t.cycle past the bundles. Each instruction in turn waits for its operands.
func (t *issueTimer) issue(bundles []bundle) {
	for _, b := range bundles {
		for _, in := range b {
			if in == nil {
				continue
			}
			for r := range in.reads {
				t.cycle = max(t.cycle, t.ready[r])
			}
			t.ready[in.result()] = t.cycle + t.latency(in) // with no result this sets noReg, which nothing reads
		}
		t.cycle += t.bundleCycles(b)
	}
}

// steadyCycles estimates a loop's cycles per trip. It times the second trip, which waits for the results of the first.
func (p *program) steadyCycles(body []bundle) int {
	t := p.newIssueTimer()
	t.issue(body)
	first := t.cycle
	t.issue(body)
	return t.cycle - first
}
