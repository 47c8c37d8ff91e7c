package codec

// A Kind is a picture's picture_coding_type.
type Kind int32

const (
	I Kind = 1 + iota // intra-coded
	P                 // predicted from the I or P picture before it
	B                 // predicted from the I or P pictures on both sides of it
)

// The directions of prediction.
const (
	Forward  = 0 // from an earlier frame
	Backward = 1 // from a later frame
)

// The components of a motion vector.
const (
	horizontal = 0
	vertical   = 1
)

// Directions returns the number of frames that a picture of this kind is predicted from: 0 for I, 1 for P
// and 2 for B.
func (k Kind) Directions() int { return int(k - I) }

// A Coding holds the parameters from the headers that a picture's slices are decoded with. It has only numbers of fixed
// size, since it is copied to an SPE by DMA.
type Coding struct {
	// Scan has the place in a [Block] of each coefficient, in the order in which they are sent.
	Scan [blockCoefficients]uint8
	// IntraWeights and InterWeights are the quantiser matrices, in that order too.
	IntraWeights, InterWeights [blockCoefficients]uint8

	Layout
	Kind Kind
	// ResidualBits is f_code less 1, indexed by the direction of prediction and then by the component: horizontal or
	// vertical.
	ResidualBits [2][2]int32
	// DCPrecision is the number of bits in an intra block's first coefficient, less 8.
	DCPrecision int32

	// These are 0 or 1.
	FrameOnly  int32 // frame_pred_frame_dct: no macroblock is predicted or transformed by fields
	NonLinear  int32 // q_scale_type: the quantiser's scale comes from a table
	IntraCodes int32 // intra_vlc_format: intra blocks use table B.15
}

// Reach returns the most rows of macroblocks by which the source of a prediction in the given direction can lie below
// the predicted macroblock.
func (c *Coding) Reach(direction int) int {
	const shortestRange = 8 // in samples, when f_code is 1; each residual bit doubles it
	samples := shortestRange << c.ResidualBits[direction][vertical]
	if c.FrameOnly == 0 {
		samples *= fieldStep // the vector may count the rows of a field
	}
	return (samples + Side - 1) / Side // rounded up by hand, since code for the SPU cannot import package round
}
