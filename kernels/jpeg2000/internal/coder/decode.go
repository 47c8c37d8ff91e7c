package coder

// A Decoder decodes one block after another. Its zero value is ready for use.
//
// It keeps magnitudes in units of half a quantiser step, since it puts each in the middle of the range that the bits
// decoded so far allow.
type Decoder struct {
	block
	states states
}

// oneAndAHalf is the magnitude of a newly significant coefficient, before the shift to its bit plane: the first 1, and
// a 1 below it that marks the middle of the range.
const oneAndAHalf = 0b11

// A refinement replaces that mark by the decoded bit, and puts the mark one place lower. It does so by an XOR with one
// of these, shifted to the bit plane.
const (
	refineByZero = 0b11
	refineByOne  = 0b01
)

// Decode decodes the first passes of a block. The caller must ensure that bitPlanes is at most [MaxBitPlanes], and that
// passes is at most [Passes] of bitPlanes. Decode then cannot fail: any bytes are a valid code.
func (d *Decoder) Decode(shape Shape, code []byte, bitPlanes, passes int) {
	d.start(shape)
	d.clearColumns()
	mq := newMQDecoder(code)
	for n := range passes {
		plane, kind := nthPass(bitPlanes, n)
		switch kind {
		case propagation:
			d.propagate(&mq, plane)
		case refinement:
			d.refine(&mq, plane)
		case cleanUp:
			d.cleanUp(&mq, plane)
		}
	}
}

// start clears the coefficients and resets the contexts, for a new block.
func (d *Decoder) start(shape Shape) {
	d.Shape = shape
	clear(d.coefficients[:d.stripes()])
	d.states.reset()
}
