package main

import "math/bits"

var hash uint64

//go:noinline
func note(values ...uint64) {
	for _, v := range values {
		hash = hash*1000003 + v
	}
}

//go:noinline
func counts(values ...int) {
	for _, v := range values {
		note(uint64(v))
	}
}

func main() {
	seed := uint64(1)
	for i := range 2000 {
		seed = seed*6364136223846793005 + 1442695040888963407
		x, y, k := seed>>(i%65)<<(i/65), bits.RotateLeft64(seed, 29)>>(i%61)|1, i-1000
		w, v, h, b := uint32(x), uint32(y), uint16(x), uint8(x)
		counts(bits.LeadingZeros64(x), bits.LeadingZeros32(w), bits.LeadingZeros16(h), bits.LeadingZeros8(b))
		counts(bits.TrailingZeros64(x), bits.TrailingZeros32(w), bits.TrailingZeros16(h), bits.TrailingZeros8(b))
		counts(bits.OnesCount64(x), bits.OnesCount32(w), bits.OnesCount16(h), bits.OnesCount8(b))
		counts(bits.Len64(x), bits.Len32(w), bits.Len16(h), bits.Len8(b), bits.Len(uint(w)))
		note(bits.RotateLeft64(x, k), uint64(bits.RotateLeft32(w, k)), uint64(bits.RotateLeft16(h, k)), uint64(bits.RotateLeft8(b, k)))
		note(bits.Reverse64(x), uint64(bits.Reverse32(w)), uint64(bits.Reverse16(h)), uint64(bits.Reverse8(b)))
		note(bits.ReverseBytes64(x), uint64(bits.ReverseBytes32(w)), uint64(bits.ReverseBytes16(h)))
		note(bits.Add64(x, seed, x&1))
		note(bits.Sub64(x, y, x&1))
		note(bits.Mul64(x, seed))
		note(bits.Div64(x%y, seed, y))
		quotient, remainder := bits.Div32(w%v, uint32(seed), v)
		note(uint64(quotient), uint64(remainder), bits.Rem64(x, seed, y), seed/y, uint64(uint32(seed)/v), uint64(w%v))
		if i%100 == 0 {
			println(hash)
		}
	}
}
