package codec

// This file has the inverse DCT in plain Go. It makes two passes, each of which transforms eight lines: first the
// block's rows, and then its columns.
//
// It works in integers. Values have 16 bits between the passes, and 32 bits within a pass, so that the vector variants
// can do the same arithmetic. A value that overflows wraps round, but no real picture has one.

const (
	// These are cos(kπ/16), times √2 and 2¹⁴.
	cos1 = 22725
	cos2 = 21407
	cos3 = 19266
	cos4 = 16384
	cos5 = 12873
	cos6 = 8867
	cos7 = 4520

	// The passes divide by these powers of two. The true factors are cos(kπ/16)/2, so ours are 2√2 times 2¹⁴ too large,
	// and two passes make that 2³¹. The shifts therefore add up to 31. A smaller first shift would leave more bits of
	// fraction for the second pass, but less room in the 16 bits.
	acrossShift = 11 // for the rows
	downShift   = 20 // for the columns
)

// transform replaces a block's coefficients by their inverse DCT.
func transform(block *Block) {
	var across Block // like the coefficients, column by column
	for v := range 8 {
		var row [8]int16
		for u := range row {
			row[u] = block[u][v]
		}
		transformLine(&across, v, row, acrossShift)
	}
	for x := range 8 {
		transformLine(block, x, across[x], downShift)
	}
}

// transformLine computes the inverse DCT of one line of eight coefficients, divided by 1<<shift. Result i goes to
// out[i][at].
func transformLine(out *Block, at int, in [8]int16, shift uint) {
	shift &= 31 // changes nothing, but saves the compiler a range check on each shift
	x0, x1 := int32(in[0]), int32(in[1])
	x2, x3 := int32(in[2]), int32(in[3])
	x4, x5 := int32(in[4]), int32(in[5])
	x6, x7 := int32(in[6]), int32(in[7])
	dc := cos4*x0 + ((1 << shift) >> 1) // the DC term, plus a half to round
	isFlat := (x1 | x2 | x3 | x4 | x5 | x6 | x7) == 0
	if isFlat { // as most lines are
		for i := range 8 {
			out[i][at] = int16(dc >> shift)
		}
		return
	}
	// The even coefficients make a line that is symmetric about its middle, and the odd ones one that changes sign.
	sum, difference := dc+cos4*x4, dc-cos4*x4
	outer, inner := cos2*x2+cos6*x6, cos6*x2-cos2*x6
	even := [4]int32{sum + outer, difference + inner, difference - inner, sum - outer}
	odd := [4]int32{
		cos1*x1 + cos3*x3 + cos5*x5 + cos7*x7,
		cos3*x1 - cos7*x3 - cos1*x5 - cos5*x7,
		cos5*x1 - cos1*x3 + cos7*x5 + cos3*x7,
		cos7*x1 - cos5*x3 + cos3*x5 - cos1*x7,
	}
	for i := range 4 {
		out[i][at] = int16((even[i] + odd[i]) >> shift)
		out[7-i][at] = int16((even[i] - odd[i]) >> shift)
	}
}
