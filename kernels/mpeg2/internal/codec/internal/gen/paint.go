package main

import (
	"github.com/mmcloughlin/avo/build"

	"github.com/cellbench/cellbench/internal/avogen"
)

// paint emits paintAVX2, which copies a tile to an image. A tile holds a macroblock's samples, in rows of 16 bytes:
// first the luma, and then the chroma, in which Cb and Cr alternate. The argument tile points to its first row.
func paint() {
	const lumaRows, chromaRows = 16, 8
	// The shuffle is of an XMM register, so only the first half of its pattern is given.
	unzip := shuffle("evenThenOdd", [ymmBytes]uint8{0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15})
	avogen.AVX2.Func("paint", "func(y, cb, cr *byte, yStride, cStride int, tile *[16]byte)",
		"copies a tile to three planes, and separates Cb from Cr.")
	tile := avogen.Arg("tile")
	y, yStride := avogen.Arg("y"), avogen.Arg("yStride")
	for row := range lumaRows {
		luma := xmm(load, avogen.At(tile, row*xmmBytes))
		build.VMOVDQU(luma, avogen.At(y, 0))
		build.ADDQ(yStride, y)
	}
	cb, cr := avogen.Arg("cb"), avogen.Arg("cr")
	cStride := avogen.Arg("cStride")
	for row := range chromaRows {
		pairs := xmm(load, avogen.At(tile, (lumaRows+row)*xmmBytes))
		separated := xmm(build.VPSHUFB, unzip, pairs) // Cb in the low half, and Cr in the high half
		build.VMOVLPS(separated, avogen.At(cb, 0))
		build.VMOVHPS(separated, avogen.At(cr, 0))
		build.ADDQ(cStride, cb)
		build.ADDQ(cStride, cr)
	}
	avogen.Return()
}
