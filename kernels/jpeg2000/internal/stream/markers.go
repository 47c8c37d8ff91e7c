package stream

// The markers that the encoder writes (ITU-T T.800, Annex A).
const (
	startOfCodestream = 0xff4f // SOC
	imageSize         = 0xff51 // SIZ
	codingStyle       = 0xff52 // COD
	quantisation      = 0xff5c // QCD
	startOfTile       = 0xff90 // SOT
	startOfData       = 0xff93 // SOD
	endOfCodestream   = 0xffd9 // EOC
)

// The segments that follow markers. In a file each segment starts with its length, which these types leave out.
type (
	// A sizeSegment is the body of SIZ. Its sizes and offsets are in samples. A component follows it for each plane.
	sizeSegment struct {
		Capabilities          uint16 // the profile or extensions that a decoder needs
		Width, Height         uint32
		X, Y                  uint32 // the image's offset
		TileWidth, TileHeight uint32
		TileX, TileY          uint32 // the first tile's offset
		Components            uint16
	}
	component struct {
		Depth        uint8 // the bits in a sample less one, with the highest bit set for signed samples
		StepX, StepY uint8 // the subsampling; 1 for none
	}

	// A styleSegment is the body of COD. If its options say so, a byte follows for each resolution, with the size of
	// the precincts.
	styleSegment struct {
		Options                 uint8 // a set of bits: hasPrecincts, and then those of packetOptions
		Progression             uint8 // an index in progressions
		Layers                  uint16
		ComponentTransform      bool  // the multiple component transform, which is the colour transform, is used
		Levels                  uint8 // of the wavelet decomposition
		BlockWidth, BlockHeight uint8 // base-2 logarithms, less leastBlockPower
		BlockOptions            uint8 // a set of bits, which blockOptions names
		Wavelet                 uint8 // wavelet97 or wavelet53
	}

	// A tileSegment is the body of SOT, which starts a tile part. A tile's packets may be spread over several parts.
	tileSegment struct {
		Tile        uint16 // the tile's index
		Bytes       uint32 // from this marker to the end of the part's data; 0 if they reach the end of the codestream
		Part, Parts uint8  // this part's index, and how many the tile has
	}
)

// hasPrecincts is the lowest bit of a [styleSegment]'s Options. It says that the precincts' sizes follow the segment.
const hasPrecincts = 1

// The wavelets that a [styleSegment] can choose.
const (
	wavelet97 = iota // irreversible
	wavelet53        // reversible
)

// leastBlockPower is the base-2 logarithm of the shortest side that a [styleSegment] can give its code blocks.
const leastBlockPower = 2

// The styles of quantisation. The body of QCD starts with a byte that has the style in its low bits, and the number of
// guard bits above. The steps follow.
const (
	unquantised = iota // a byte for each band, with the exponent in its high bits
	derived            // one step, from which those of the other bands follow
	expounded          // two bytes for each band: the exponent and the mantissa
)

// The widths of the low fields in QCD's bytes.
const (
	styleBits      = 5 // the style of quantisation, below the number of guard bits
	unusedStepBits = 3 // the bits below a band's exponent, if the style is unquantised
)

const (
	markerBytes = 2
	lengthBytes = 2  // the length that starts a segment, and counts itself
	sotBytes    = 12 // the marker SOT, its length and a tileSegment
)

// refusedMarkers has the markers that would change how an image is decoded and that this decoder does not support, with
// a description of each.
var refusedMarkers = map[uint16]string{
	0xff50: "extended capabilities (CAP), as HTJ2K does",
	0xff53: "a coding style for one component (COC)",
	0xff5d: "quantisation for one component (QCC)",
	0xff5e: "a region of interest (RGN)",
	0xff5f: "changes of progression order (POC)",
	0xff60: "packed packet headers (PPM)",
	0xff61: "packed packet headers (PPT)",
}

// ignoredMarkers are the markers that have no effect on the decoded image.
var ignoredMarkers = []uint16{
	0xff55, // TLM: the lengths of tile parts
	0xff57, // PLM: the lengths of packets
	0xff58, // PLT: the same, in a tile's header
	0xff63, // CRG: the registration of components
	0xff64, // COM: a comment
}
