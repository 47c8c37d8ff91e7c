package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"

	"github.com/cellbench/cellbench/internal/avogen"
)

// pack emits the routine that copies whole tiles of A into packed order, in which each band of A that is as high as
// a tile is contiguous and column-major. It reads each column of A sequentially.
func pack(w avogen.Width) {
	w.Func("pack", "func(dst, a *float64, lda, tiles, k int)", "copies whole tiles of k columns, as packPortable does.")
	dst := avogen.Arg("dst")
	a := avogen.Arg("a")
	lda := bytes(avogen.Arg("lda"))
	k := avogen.Arg("k")
	height := tileVecs * int(w) // in bytes
	bandStep := build.GP64()    // bytes in dst from one band to the next
	build.IMUL3Q(operand.U32(height), k, bandStep)
	avogen.CountDown("column", k, 1, func() {
		from := avogen.Get(a)
		to := avogen.Get(dst)
		avogen.CountDown("tile", avogen.Arg("tiles"), 1, func() {
			for i, v := range w.Vecs(tileVecs) {
				build.VMOVUPD(avogen.At(from, i*int(w)), v)
				build.VMOVUPD(v, avogen.At(to, i*int(w)))
			}
			build.ADDQ(operand.U32(height), from)
			build.ADDQ(bandStep, to)
		})
		build.ADDQ(lda, a)
		build.ADDQ(operand.U32(height), dst)
	})
	avogen.Return()
}

// transpose emits the routine that transposes four columns of A, in 4×4 squares. Rows that do not fill a square are
// left to the caller. AVX2 and AVX-512 both use it.
func transpose() {
	const side = 4
	const half = side / 2 // the elements in half of a vector
	const w = avogen.AVX2
	w.Func("transpose", "func(dst, a *float64, ldd, lda, k int)",
		"sets dst[i+p*ldd] = a[p+i*lda] for i < 4 and p < k&^3.")
	dst := newColumns(avogen.Arg("dst"), avogen.Arg("ldd"), side)
	a := newColumns(avogen.Arg("a"), avogen.Arg("lda"), side)
	avogen.CountDown("square", avogen.Arg("k"), side, func() {
		for p := 0; p < side; p += half {
			// pairs[i] has rows p and p+1 of column i in its lower half, and of column i+2 in its upper half.
			// Interleaving the two vectors' even elements gives row p, and their odd elements row p+1.
			pairs := w.Vecs(half)
			row := w.Vec()
			for i, v := range pairs {
				build.VMOVUPD(a.at(i, p*elem), v.AsX())
				build.VINSERTF128(operand.U8(avogen.UpperHalf), a.at(i+half, p*elem), v, v)
			}
			build.VUNPCKLPD(pairs[1], pairs[0], row)
			build.VMOVUPD(row, dst.at(p, 0))
			build.VUNPCKHPD(pairs[1], pairs[0], row)
			build.VMOVUPD(row, dst.at(p+1, 0))
		}
		a.advance(side * elem)
		dst.moveRight(side)
	})
	avogen.Return()
}
