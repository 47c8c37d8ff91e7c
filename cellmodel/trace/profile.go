package trace

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/google/pprof/profile"
)

// A Profile counts modelled cycles by source line and cause. The zero value is empty.
type Profile struct{ Samples map[Site]Sample }

// A Site is a source line of a routine. For code that has no source, only Routine is set.
type Site struct {
	Routine, File string
	Line          int
}

// compareSites orders sites by routine, then by file, and then by line.
func compareSites(a, b Site) int {
	return cmp.Or(cmp.Compare(a.Routine, b.Routine), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
}

// A Sample is the time spent at one site.
type Sample struct {
	Cycles       Breakdown
	Instructions int64
}

// Add adds to a site's sample.
func (p *Profile) Add(at Site, s Sample) {
	if p.Samples == nil {
		p.Samples = map[Site]Sample{}
	}
	sum := p.Samples[at]
	sum.Cycles.Add(&s.Cycles)
	sum.Instructions += s.Instructions
	p.Samples[at] = sum
}

// Write writes the profile for go tool pprof. Its values are instructions and
// cycles, and each sample of cycles has the tag "cause".
func (p *Profile) Write(w io.Writer) error {
	mapping := &profile.Mapping{ID: 1, File: "SPU", HasFunctions: true, HasFilenames: true, HasLineNumbers: true}
	instructions := &profile.ValueType{Type: "instructions", Unit: "count"}
	cycles := &profile.ValueType{Type: "cycles", Unit: "count"}
	out := &profile.Profile{
		SampleType: []*profile.ValueType{instructions, cycles},
		PeriodType: cycles,
		Period:     1,
		Mapping:    []*profile.Mapping{mapping},
	}
	sites := slices.SortedFunc(maps.Keys(p.Samples), compareSites)
	// The sort puts the sites of each function together, with the lowest line first.
	var function *profile.Function
	for _, at := range sites {
		sameFunction := function != nil && function.Name == at.Routine && function.Filename == at.File
		if !sameFunction {
			id := uint64(len(out.Function) + 1) // pprof reserves the ID 0
			function = &profile.Function{ID: id, Name: at.Routine, Filename: at.File, StartLine: int64(at.Line)}
			out.Function = append(out.Function, function)
		}
		stack := []*profile.Location{{
			ID:      uint64(len(out.Location) + 1),
			Mapping: mapping,
			Line:    []profile.Line{{Function: function, Line: int64(at.Line)}},
		}}
		out.Location = append(out.Location, stack...)
		out.Sample = append(out.Sample, p.Samples[at].forPprof(stack)...)
	}
	return out.Write(w)
}

// forPprof converts s to pprof's samples: one for the instructions, and one for each cause that has cycles. Every
// sample has two values, instructions and then cycles, of which one is 0.
func (s Sample) forPprof(stack []*profile.Location) []*profile.Sample {
	samples := []*profile.Sample{{Location: stack, Value: []int64{s.Instructions, 0}}}
	for cause, cycles := range s.Cycles {
		if cycles == 0 {
			continue
		}
		samples = append(samples, &profile.Sample{
			Location: stack,
			Value:    []int64{0, cycles},
			Label:    map[string][]string{"cause": {Cause(cause).String()}},
		})
	}
	return samples
}
