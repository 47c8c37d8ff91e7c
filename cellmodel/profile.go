package cellmodel

import (
	"math"
	"path"
	"runtime"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/object"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A profiler gathers the SPEs' cycles by instruction, and those of control code
// by caller.
type profiler struct {
	watches map[callKey]*watch
	control map[controlSite]*trace.Breakdown
	waiting map[*SPE]int64 // the cycles so far of a wait that has not ended
}

// A watch is the profile of one piece of code. Watching is slow, so a routine
// whose time depends only on its shape is watched once, and scaled up.
type watch struct {
	image   *object.Image
	words   []trace.Sample
	seen    int64 // cycles
	charged int64 // cycles, of all its calls; -1 for a whole program
}

// A controlSite is a place where control code spends cycles.
type controlSite struct {
	activity string
	stack    [16]uintptr
}

func newProfiler() *profiler {
	return &profiler{
		watches: map[callKey]*watch{},
		control: map[controlSite]*trace.Breakdown{},
		waiting: map[*SPE]int64{},
	}
}

func (p *profiler) routine(r *asm.Routine, shape callArgs) *watch {
	key := callKey{routine: r, args: shape}
	if p.watches[key] == nil {
		p.watches[key] = &watch{image: object.FromRoutine(r), words: make([]trace.Sample, len(r.Code)/4+1)}
	}
	return p.watches[key]
}

func (p *profiler) image(m *object.Image, storeSize int) *watch {
	if p.watches[callKey{}] == nil {
		p.watches[callKey{}] = &watch{image: m, words: make([]trace.Sample, storeSize/4), charged: -1}
	}
	return p.watches[callKey{}]
}

// A watcher follows one SPU through watched code.
type watcher struct {
	*watch
	last  *trace.Sample // of the instruction before
	cycle int64         // after its issue
}

// watch starts to profile the code at an address. A stall goes to the
// instruction to blame: the one that waits for an operand, but the branch or
// double-precision instruction before one that is held back.
func (s *SPE) watch(w *watch, address int) {
	s.watcher = watcher{watch: w, last: &w.words[0]}
	s.core.Observe = func(issue *spu.Issue) {
		this, last := &w.words[min(uint(int(issue.PC)-address)/4, uint(len(w.words)-1))], s.watcher.last
		this.Instructions++
		if cycles := &issue.Cycles; cycles[trace.DualIssue] > 0 {
			last.Cycles[trace.SingleIssue]--
			last.Cycles[trace.DualIssue]++
		} else {
			this.Cycles[trace.SingleIssue]++
			this.Cycles[trace.Dependency] += cycles[trace.Dependency]
			last.Cycles[trace.Branch] += cycles[trace.Branch]
			last.Cycles[trace.DPStall] += cycles[trace.DPStall]
		}
		s.watcher.last, s.watcher.cycle = this, issue.Cycle+1
	}
}

// unwatch ends any watch. What is left of the pipeline's time is the return's.
func (s *SPE) unwatch() {
	if w, p := &s.watcher, &s.core.Pipeline; w.watch != nil {
		w.last.Cycles[trace.Branch] += p.Cycle - w.cycle
		w.seen += p.Cycle
		s.core.Observe, w.watch = nil, nil
	}
}

// profileSpent puts cycles down to the instruction that the SPU last issued, or
// else to the line of control code that spends them.
func (s *SPE) profileSpent(cause trace.Cause, cycles int64, activity string) {
	if s.watcher.watch != nil || s.chip.program != nil {
		s.watcher.last.Cycles[cause] += cycles
		return
	}
	// The event queue counts the wait of a blocked thread piece by piece, and
	// not on that thread's stack. The thread counts the last piece itself.
	p := s.chip.profiler
	if s.waitsFor != "" {
		p.waiting[s] += cycles
		return
	}
	site := controlSite{activity: activity}
	runtime.Callers(2, site.stack[:])
	if p.control[site] == nil {
		p.control[site] = new(trace.Breakdown)
	}
	p.control[site][cause] += cycles + p.waiting[s]
	delete(p.waiting, s)
}

func (p *profiler) report(profile *trace.Profile) {
	for _, w := range p.watches {
		scale := 1.0
		if w.charged >= 0 {
			scale = float64(w.charged) / float64(max(w.seen, 1))
		}
		for i, word := range w.words {
			if word.Instructions == 0 {
				continue
			}
			var scaled Stats
			scaled.add(&Stats{Cycles: word.Cycles}, scale)
			line := w.image.Line(4 * i)
			site := trace.Site{Routine: w.image.Routine(4 * i).Name, File: line.File, Line: line.Line}
			instructions := int64(math.Round(float64(word.Instructions) * scale))
			profile.Add(site, trace.Sample{Cycles: scaled.Cycles, Instructions: instructions})
		}
	}
	for site, cycles := range p.control {
		profile.Add(site.line(), trace.Sample{Cycles: *cycles})
	}
}

// line names the site's function and activity. The only cycles that have no line
// are those in which an SPE waits for its last DMA, after its function has returned.
func (site controlSite) line() trace.Site {
	f := caller(site.stack[:], ".")
	function := path.Base(f.Function)
	if f.Function == "" {
		function = "end of program"
	}
	return trace.Site{Routine: function + " [" + site.activity + "]", File: f.File, Line: f.Line}
}
