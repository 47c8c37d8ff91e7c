// Package profiling attributes the SPEs' cycles to source lines. It counts the cycles of SPU code by instruction, and
// the cycles of control code by call stack. An SPE is one of the Cell's worker cores, and its SPU is the part that
// executes instructions. Control code is the Go code that stands in for an SPE's main program, and calls its routines.
//
// To watch SPU code is to count its cycles by instruction as it runs. That is slow, so unless data or channels can
// change a routine's path, only its first call with each combination of shape arguments (see [asm.Builder.Shape]) is
// watched. The counts are scaled up to cover all the calls with those shapes.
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

// A Code is the profile of a routine's calls with one combination of shape arguments, or of a whole program.
type Code struct {
	// Charged is the total cycles of those calls, and Watched the total of the ones that were watched. The samples are
	// scaled by Charged / Watched.
	Watched, Charged int64

	image *object.Image
	words []trace.Sample // one for each instruction word; an address outside their range is counted in the last
	// whole is nil for a routine. For a whole program, which is watched throughout, it is the profile that all the SPEs
	// add to.
	whole *spu.Profile
}

// Routine adds a routine to the profile.
func (p *Profiler) Routine(r *asm.Routine) *Code {
	instructions := len(r.Code) / isa.InstSize
	words := make([]trace.Sample, instructions+1) // one more for the addresses outside the code
	code := &Code{image: object.FromRoutine(r), words: words}
	p.codes = append(p.codes, code)
	return code
}

// Program adds a whole program to the profile. Its code may lie anywhere in a local store of storeSize bytes.
func (p *Profiler) Program(image *object.Image, storeSize int) *Code {
	code := &Code{image: image, words: make([]trace.Sample, storeSize/isa.InstSize)}
	code.whole = spu.NewProfile(code.words, 0)
	p.codes = append(p.codes, code)
	return code
}

// maxFrames is how many callers are searched for the line of control code that spends some cycles. It need only
// reach past the simulator's own frames.
const maxFrames = 16

// A controlSite is a place where control code spends cycles.
type controlSite struct {
	activity string
	stack    [maxFrames]uintptr
}

// A Watcher attributes one SPE's cycles.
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

// Watch starts to count the SPE's cycles by instruction, in code. address is where the code lies in the local store,
// which is 0 for a whole program.
func (w *Watcher) Watch(code *Code, address int) {
	core := w.spe.Core
	w.code = code
	if code.whole != nil {
		core.Pipeline.Profile = code.whole
		return
	}
	core.Pipeline.Profile = spu.NewProfile(code.words, uint32(address))
	// Use the plain interpreter. The faster ways to execute would rebuild their tables for each call's new Profile.
	core.Plain = true
}

// Unwatch stops watching a routine, once its call has returned. Do not call it for a whole program, whose final wait
// for DMA is attributed to its last instruction.
func (w *Watcher) Unwatch() {
	core := w.spe.Core
	core.Pipeline.Profile = nil
	core.Plain = false
	w.code.Watched += core.Pipeline.Cycle // each call starts the pipeline at cycle 0
	w.code = nil
}

// spend is the SPE's OnSpend. It attributes cycles to the instruction that the SPU last issued if code is being
// watched, and otherwise to the call stack of the control code.
func (w *Watcher) spend(cause trace.Cause, cycles int64, activity string) {
	if w.code != nil {
		pipeline := &w.spe.Core.Pipeline
		pipeline.Profile.At(pipeline.LastPC()).Cycles[cause] += cycles
		return
	}
	site := controlSite{activity: activity}
	const ownFrames = 2 // skips runtime.Callers and spend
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
		profile.Add(site.describe(), trace.Sample{Cycles: *cycles})
	}
}

// report adds the code's samples to profile, by source line.
func (c *Code) report(profile *trace.Profile) {
	scale := 1.0
	if c.whole != nil {
		c.whole.Settle()
	} else {
		scale = float64(c.Charged) / float64(max(c.Watched, 1)) // a routine that was never watched has no samples
	}
	for i, word := range c.words {
		if word.Instructions == 0 {
			continue
		}
		pc := i * isa.InstSize
		line := c.image.Line(pc)
		site := trace.Site{Routine: c.image.Routine(pc).Name, File: line.File, Line: line.Line}
		profile.Add(site, scaled(word, scale))
	}
}

// scaled returns a sample with its counts multiplied by factor, and rounded as [trace.Stats.Add] rounds them.
func scaled(s trace.Sample, factor float64) trace.Sample {
	var product trace.Stats
	product.Add(&trace.Stats{Cycles: s.Cycles, Instructions: s.Instructions}, factor)
	return trace.Sample{Cycles: product.Cycles, Instructions: product.Instructions}
}

// describe returns the site's function, activity and source line. A stack with none of the user's code is named "end of
// program": it occurs when an SPE waits for its last DMA after its function has returned.
func (site controlSite) describe() trace.Site {
	frame := hardware.Caller(site.stack[:])
	function := path.Base(frame.Function)
	if frame.Function == "" {
		function = "end of program"
	}
	return trace.Site{Routine: function + " [" + site.activity + "]", File: frame.File, Line: frame.Line}
}
