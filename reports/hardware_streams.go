package reports

import (
	"context"
	"reflect"
	"slices"

	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/cellmodel/machine"
	"github.com/cellbench/cellbench/cellmodel/probe"
	"github.com/cellbench/cellbench/data"
	"github.com/cellbench/cellbench/internal/bytesize"
	"github.com/cellbench/cellbench/plots"
)

// streamPlots shows how the latency and bandwidth of a stream of DMA commands depend on one property of the stream.
// A get is a command that copies into an SPE's private memory, its local store. A put copies out of it.
type streamPlots struct{ Latency, Bandwidth plots.Lines }

// streamMachine is the preset that the plots' streams run on. It lets programs use six SPEs.
const streamMachine = "ps3"

// A streamSweep varies one property of a DMA stream: the size of a command, the depth (the number of commands in
// flight), or the number of SPEs.
type streamSweep struct {
	source *source
	x      plots.Axis
	values []int // the property's values, along the X axis
	// set gives the property one of those values.
	set func(stream *probe.Stream, value int)
}

// A streamCurve is one curve of a sweep. The sweep sets the varying property of stream for each point.
type streamCurve struct {
	name   string
	stream probe.Stream
}

// streamsBySize varies the number of bytes that a command copies.
func streamsBySize(s *source) streamPlots {
	sweep := streamSweep{
		source: s,
		x:      plots.Axis{Label: "Bytes per command", Scale: plots.Log2},
		values: []int{16, 64, 128, 256, 1024, 4096, cellmodel.MaxDMA},
		set:    func(stream *probe.Stream, size int) { stream.Size = size },
	}
	// Real hardware was measured at this depth, and a curve gets a marker only where its stream is the measured one.
	const measuredDepth = 8
	neighbour := []int{1} // SPE 0 reads the local store of SPE 1
	return streamPlots{
		Latency: sweep.latency("DMA latency by size",
			streamCurve{"get from memory", probe.Stream{SPEs: 1, Depth: 1}},
			streamCurve{"put to memory", probe.Stream{SPEs: 1, Depth: 1, Put: true}},
			streamCurve{"get from a local store", probe.Stream{SPEs: 1, Depth: 1, Partners: neighbour}}),
		Bandwidth: sweep.bandwidth("DMA bandwidth by size",
			streamCurve{"get from memory", probe.Stream{SPEs: 1, Depth: measuredDepth}},
			streamCurve{"put to memory", probe.Stream{SPEs: 1, Depth: measuredDepth, Put: true}},
			streamCurve{"get from a local store", probe.Stream{SPEs: 1, Depth: measuredDepth, Partners: neighbour}},
			streamCurve{"six SPEs get from memory", probe.Stream{SPEs: 6, Depth: measuredDepth}}),
	}
}

// streamsByDepth varies the number of commands that one SPE keeps in flight.
func streamsByDepth(s *source) streamPlots {
	sweep := streamSweep{
		source: s,
		x:      plots.Axis{Label: "Commands in flight", Scale: plots.Log2},
		values: []int{1, 2, 4, 8, 16},
		set:    func(stream *probe.Stream, depth int) { stream.Depth = depth },
	}
	curves := []streamCurve{
		{"gets of 128 bytes", probe.Stream{SPEs: 1, Size: 128}},
		{"gets of 1 KiB", probe.Stream{SPEs: 1, Size: bytesize.KiB}},
		{"gets of 16 KiB", probe.Stream{SPEs: 1, Size: cellmodel.MaxDMA}},
		{"puts of 16 KiB", probe.Stream{SPEs: 1, Size: cellmodel.MaxDMA, Put: true}},
	}
	return streamPlots{
		Latency:   sweep.latency("DMA latency by depth", curves...),
		Bandwidth: sweep.bandwidth("DMA bandwidth by depth", curves...),
	}
}

// streamsBySPEs varies the number of SPEs that share main memory.
func streamsBySPEs(s *source) streamPlots {
	sweep := streamSweep{
		source: s,
		x:      speAxis,
		values: []int{1, 2, 3, 4, 5, 6},
		set:    func(stream *probe.Stream, spes int) { stream.SPEs = spes },
	}
	const fullQueue = 0 // the Depth that keeps the queue of commands full
	return streamPlots{
		Latency: sweep.latency("DMA latency by SPE count",
			streamCurve{"gets of 1 KiB", probe.Stream{Size: bytesize.KiB, Depth: 1}},
			streamCurve{"gets of 16 KiB", probe.Stream{Size: cellmodel.MaxDMA, Depth: 1}},
			streamCurve{"puts of 16 KiB", probe.Stream{Size: cellmodel.MaxDMA, Depth: 1, Put: true}}),
		Bandwidth: sweep.bandwidth("DMA bandwidth by SPE count",
			streamCurve{"gets of 16 KiB", probe.Stream{Size: cellmodel.MaxDMA, Depth: fullQueue}},
			streamCurve{"puts of 16 KiB", probe.Stream{Size: cellmodel.MaxDMA, Depth: fullQueue, Put: true}}),
	}
}

func (sweep streamSweep) latency(title string, curves ...streamCurve) plots.Lines {
	y := plots.Axis{Label: "Latency", Unit: "ns", Scale: plots.Log}
	return sweep.plot(title, y, probe.Stream.Latency, curves)
}

func (sweep streamSweep) bandwidth(title string, curves ...streamCurve) plots.Lines {
	y := plots.Axis{Label: "Bandwidth", Unit: "GB/s"}
	return sweep.plot(title, y, probe.Stream.Bandwidth, curves)
}

// A streamMeasure runs a stream on a machine, and returns its latency or its bandwidth. It is a method of
// [probe.Stream], so the stream comes first.
type streamMeasure func(probe.Stream, context.Context, machine.Machine) (float64, error)

// plot measures each curve at each of the sweep's values. It adds markers where real hardware was measured in
// the unit of y.
func (sweep streamSweep) plot(title string, y plots.Axis, measure streamMeasure, curves []streamCurve) plots.Lines {
	lines := plots.Lines{Title: title, X: sweep.x, Y: y}
	for _, c := range curves {
		curve := plots.Curve{Name: c.name}
		for _, x := range sweep.values {
			stream := c.stream
			sweep.set(&stream, x)
			run := func(ctx context.Context, m machine.Machine) (float64, error) { return measure(stream, ctx, m) }
			modelled := measureOn(sweep.source, streamMachine, run)
			curve.Points = append(curve.Points, plots.XY{X: float64(x), Y: modelled})
			for _, measured := range measuredRange(stream, y.Unit) {
				curve.Published = append(curve.Published, plots.XY{X: float64(x), Y: measured})
			}
		}
		lines.Curves = append(lines.Curves, curve)
	}
	return lines
}

// measuredRange returns the ends of the range that was measured for a stream on real hardware, corrected for the
// overhead of system software. It returns one value if the ends are equal, and nil if there is no measurement in the
// given unit.
func measuredRange(stream probe.Stream, unit string) []float64 {
	for _, m := range data.Hardware() {
		if m.Machine != streamMachine || m.Metric != unit {
			continue
		}
		p, _ := probe.Find(m.Experiment) // runProbe reports a measurement that has no probe
		if reflect.DeepEqual(p.Stream, &stream) {
			low, high := m.Corrected()
			return slices.Compact([]float64{low, high})
		}
	}
	return nil
}
