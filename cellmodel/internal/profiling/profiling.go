// Package profiling gathers the SPEs' cycles by instruction, and those of control code by line.
package profiling

import (
	"path"
	"runtime"

	"github.com/cellbench/cellbench/cellmodel/asm"
	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/internal/spu"
	"github.com/cellbench/cellbench/cellmodel/isa"
	"github.com/cellbench/cellbench/cellmodel/object"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// A Profiler gathers the cycles of one run.
type Profiler struct {
	codes   []*Code
	control map[controlSite]*trace.Breakdown
}

// New returns an empty profiler.
func New() *Profiler { return &Profiler{control: map[controlSite]*trace.Breakdown{}} }

// A Code is the profile of a routine or a whole program. To watch a call is to count its cycles by instruction, which
// is slow. So a routine whose time does not depend on its data is watched once, and its counts are scaled up.
type Code struct {
	// Watched is the cycles that have been watched, and Charged those of all of a routine's calls.
	Watched, Charged int64

	image *object.Image
	words []trace.Sample // one for each instruction; the last also stands for every address beyond
	// whole is set in a program, which is always watched and has no control code around it. All its SPEs share it.
	whole *spu.Profile
}

// Routine adds a routine to the profile.
func (p *Profiler) Routine(r *asm.Routine) *Code {
	instructions := len(r.Code) / isa.InstSize
	code := &Code{image: object.FromRoutine(r), words: make([]trace.Sample, instructions+1)}
	p.codes = append(p.codes, code)
	return code
}

// Program adds a whole program, which may run anywhere in a local store of some bytes.
func (p *Profiler) Program(image *object.Image, storeSize int) *Code {
	code := &Code{image: image, words: make([]trace.Sample, storeSize/isa.InstSize)}
	code.whole = spu.NewProfile(code.words, 0)
	p.codes = append(p.codes, code)
	return code
}

// maxFrames is how many callers are searched for the line of control code that spends some cycles.
const maxFrames = 16

// A controlSite is a place where control code spends cycles.
type controlSite struct {
	activity string
	stack    [maxFrames]uintptr
}

// A Watcher follows one SPE.
type Watcher struct {
	profiler *Profiler
	spe      *hardware.SPE
	code     *Code // nil in control code
}

// Follow starts to count the cycles of an SPE.
func (p *Profiler) Follow(spe *hardware.SPE) *Watcher {
	w := &Watcher{profiler: p, spe: spe}
	spe.OnSpend = w.spend
	return w
}

// Watch starts to profile code that lies at an address, which for a program is 0.
func (w *Watcher) Watch(code *Code, address int) {
	core := w.spe.Core
	w.code = code
	core.Pipeline.Profile = code.whole
	if code.whole == nil {
		core.Pipeline.Profile = spu.NewProfile(code.words, uint32(address))
		core.Plain = true // interpret only: the quicker ways would start afresh for each call's profile
	}
}

// Unwatch ends the watch of a routine. A program stays watched, as its last instruction gets the wait for its last DMA.
func (w *Watcher) Unwatch() {
	core := w.spe.Core
	core.Pipeline.Profile = nil
	core.Plain = false
	w.code.Watched += core.Pipeline.Cycle
	w.code = nil
}

// spend puts cycles down to the instruction that the SPU last issued, or else to the line of control code that spends
// them.
func (w *Watcher) spend(cause trace.Cause, cycles int64, activity string) {
	if w.code != nil {
		pipeline := &w.spe.Core.Pipeline
		pipeline.Profile.At(pipeline.LastPC()).Cycles[cause] += cycles
		return
	}
	site := controlSite{activity: activity}
	const ownFrames = 2 // those of Callers and of spend
	runtime.Callers(ownFrames, site.stack[:])
	sites := w.profiler.control
	if sites[site] == nil {
		sites[site] = new(trace.Breakdown)
	}
	sites[site][cause] += cycles
}

// Report adds all that has been gathered to a profile.
func (p *Profiler) Report(profile *trace.Profile) {
	for _, code := range p.codes {
		code.report(profile)
	}
	for site, cycles := range p.control {
		profile.Add(site.line(), trace.Sample{Cycles: *cycles})
	}
}

func (c *Code) report(profile *trace.Profile) {
	scale := 1.0
	if c.whole != nil {
		c.whole.Settle()
	} else {
		scale = float64(c.Charged) / float64(max(c.Watched, 1))
	}
	for i, word := range c.words {
		if word.Instructions == 0 {
			continue
		}
		var scaled trace.Stats
		scaled.Add(&trace.Stats{Cycles: word.Cycles, Instructions: word.Instructions}, scale)
		pc := i * isa.InstSize
		line := c.image.Line(pc)
		site := trace.Site{Routine: c.image.Routine(pc).Name, File: line.File, Line: line.Line}
		profile.Add(site, trace.Sample{Cycles: scaled.Cycles, Instructions: scaled.Instructions})
	}
}

// line names the site's function and activity. The only cycles that have no line are those in which an SPE waits for
// its last DMA, after its function has returned.
func (site controlSite) line() trace.Site {
	frame := hardware.Caller(site.stack[:])
	function := path.Base(frame.Function)
	if frame.Function == "" {
		function = "end of program"
	}
	return trace.Site{Routine: function + " [" + site.activity + "]", File: frame.File, Line: frame.Line}
}
