package codec

// A Kind is a picture's picture_coding_type.
type Kind int32

const (
	I Kind = 1 + iota // intra-coded
	P                 // predicted from the I or P picture before it
	B                 // predicted from those on both sides of it
)

// The directions of prediction.
const (
	Forward  = 0 // from an earlier frame
	Backward = 1
)

// Directions is the number of frames that a picture of this kind is predicted from.
func (k Kind) Directions() int { return int(k - I) }

// A Coding is what the headers say of how a picture's slices are coded. It holds only numbers, since it travels to an
// SPE by DMA.
type Coding struct {
	// Scan has the place in a [Block] of each coefficient, in the order in which they are sent.
	Scan [64]uint8
	// IntraWeights and InterWeights are the quantiser matrices, in that order too.
	IntraWeights, InterWeights [64]uint8

	Layout
	Kind Kind
	// ResidualBits is f_code less 1, for each direction: across, and down.
	ResidualBits [2][2]int32
	// DCPrecision is the bits of an intra block's first coefficient, less 8.
	DCPrecision int32

	// These are 0 or 1.
	FrameOnly  int32 // frame_pred_frame_dct: no macroblock is predicted or transformed by fields
	NonLinear  int32 // q_scale_type
	IntraCodes int32 // intra_vlc_format: intra blocks use table B.15
}

// Reach is the most rows of macroblocks by which a prediction in some direction can lie below its macroblock.
func (c *Coding) Reach(direction int) int {
	samples := 8 << c.ResidualBits[direction][1]
	if c.FrameOnly == 0 {
		samples *= 2 // a field's rows are two apart
	}
	return (samples + Side - 1) / Side
}

// A Fault is why a row of macroblocks cannot be decoded.
type Fault int

const (
	None Fault = iota
	Cut
	BadCode
	BadAddress
	BadSkip
	BadVector
	DualPrime
)
