package jpeg2000cell

import (
	"github.com/cellbench/cellbench/cellmodel"
	"github.com/cellbench/cellbench/kernels/kit"
)

// stripColumns is the most samples of a row that the colour stage takes at once. It is a choice: longer strips need
// fewer calls and DMA commands, and more local store, of which four planes take 48 KiB at this length. A full strip of
// either 16-bit or 32-bit samples is a multiple of 128 bytes, so every strip is aligned for the fastest DMA.
const stripColumns = 1024

// runColour runs the level shift and the colour transform, or their inverses. Each SPE takes consecutive strips.
func (o *offload) runColour(ppe *cellmodel.PPE) {
	control := func(spe *cellmodel.SPE) { o.newColourPass(spe).run() }
	workers := o.SPEs() // none is left idle
	region := kit.Pass(ppe, o.SPEs(), workers, control)
	o.add(Colour, region)
}

// A colourPass is one SPE's part of the colour stage.
type colourPass struct {
	*offload
	spe           *cellmodel.SPE
	narrow, wide  colourSide // the image's 16-bit samples, and the wavelet transform's 32-bit samples
	first, strips int        // the SPE's first strip, and how many it has; strips are numbered along each row in turn
}

// A colourSide is the input or the output of the colour stage: planes in main memory, and a ring of buffers in the
// local store. Each buffer holds a strip of every plane.
type colourSide struct {
	kit.Ring
	planes         []kit.Rect
	bytesPerSample int
}

// newColourSide allocates a side's two buffers. Both sides use the same two DMA tags.
func newColourSide(spe *cellmodel.SPE, planes []kit.Rect, bytesPerSample int) colourSide {
	ring := kit.NewRing(spe, kit.Buffers{Count: 2, Bytes: len(planes) * stripColumns * bytesPerSample})
	return colourSide{Ring: ring, planes: planes, bytesPerSample: bytesPerSample}
}

// newColourPass allocates an SPE's buffers, and finds its share of the strips.
func (o *offload) newColourPass(spe *cellmodel.SPE) *colourPass {
	var samples []kit.Rect
	for plane := range o.Planes {
		samples = append(samples, o.transform.Samples(plane))
	}
	p := &colourPass{offload: o, spe: spe}
	p.narrow = newColourSide(spe, o.pixels, sampleBytes)
	p.wide = newColourSide(spe, samples, kit.Word)
	p.first, p.strips = spe.Share(o.Height * o.stripsPerRow())
	return p
}

func (o *offload) stripsPerRow() int { return kit.Pieces(o.Width, stripColumns) }

// A strip is part of one row of the image.
type strip struct {
	x, y    int // of its first sample
	columns int // rounded up to a whole number of vectors
}

// strip returns the strip that the SPE works on in a step, counted from 0.
func (p *colourPass) strip(step int) strip {
	const samplesPerVector = kit.Quadword / sampleBytes
	perRow := p.stripsPerRow()
	number := p.first + step
	x := (number % perRow) * stripColumns
	columns := min(p.Width-x, stripColumns)
	return strip{x: x, y: number / perRow, columns: cellmodel.RoundUp(columns, samplesPerVector)}
}

// part returns the part of a step's buffer that holds one plane's strip.
func (s colourSide) part(step, plane int) kit.Buffer {
	return s.At(step).Add(plane * stripColumns * s.bytesPerSample)
}

// move starts the DMA of a step's strip in every plane. The command is kit.Buffer.Get or kit.Buffer.Put.
func (p *colourPass) move(s colourSide, step int, command func(kit.Buffer, cellmodel.EA, int)) {
	strip := p.strip(step)
	bytes := wholeLines(strip.columns * s.bytesPerSample) // the rows are padded to whole lines, so this stays inside
	for plane, rows := range s.planes {
		at := rows.Row(strip.y).Add(strip.x * s.bytesPerSample)
		command(s.part(step, plane), at, bytes)
	}
}

// run transforms the SPE's strips, fetching each while the one before is worked on.
func (p *colourPass) run() {
	in, out := p.narrow, p.wide
	work := p.forward
	if !p.encodes {
		in, out = out, in
		work = p.inverse
	}
	fetch := func(step int) { p.move(in, step, kit.Buffer.Get) }
	for step := range kit.Prefetch(p.strips, in.Len()-1, fetch) {
		// The two rings share their tags, so this waits both for the input and for the output buffer to be free.
		in.At(step).Wait()
		work(step)
		p.move(out, step, kit.Buffer.Put)
	}
	out.Wait()
}

// forward does a step of encoding, from the narrow side to the wide.
func (p *colourPass) forward(step int) {
	p.shift("Shift", step, p.wide, p.narrow)
	p.mix("Mix", step)
}

// inverse does a step of decoding, from the wide side to the narrow.
func (p *colourPass) inverse(step int) {
	p.mix("Unmix", step)
	p.shift("Unshift", step, p.narrow, p.wide)
}

// shift calls package colour's routine Shift or Unshift, as verb says, on each plane. A slice is passed as its address
// and its length.
func (p *colourPass) shift(verb string, step int, to, from colourSide) {
	n := p.strip(step).columns
	routine := colourRoutines()[verb+p.kind()]
	for plane := range p.Planes {
		dst := to.part(step, plane).LS
		src := from.part(step, plane).LS
		p.spe.Call(routine, dst, n, src, n, p.Depth)
	}
}

// mix calls package colour's routine Mix or Unmix on the first three planes, if the image has a colour transform.
func (p *colourPass) mix(verb string, step int) {
	if !p.stream.Mixed {
		return
	}
	n := p.strip(step).columns
	routine := colourRoutines()[verb+p.kind()]
	plane := func(i int) cellmodel.LS { return p.wide.part(step, i).LS }
	p.spe.Call(routine, plane(0), n, plane(1), n, plane(2), n)
}
