package gemm

// This file has the portable kernels: the outer one, which sums outer products for AB, and the inner one, which takes
// inner products for AᵀB. A tile is the rectangle of C whose sums a kernel keeps in registers.

// A strip holds the arguments of one kernel call, which computes m rows and a few columns of C from k terms each.
// No dimension is zero. The generated declarations of the assembly routines repeat this type.
type strip = struct {
	a, b, c       []float64 // each starts at the first element that the call uses
	lda, ldb, ldc int       // elements from one column to the next
	tileStep      int       // for the outer kernel, elements of a from one tile's first row to the next tile's
	m, n, k       int       // the rows and columns of c, and the terms of each sum
	add           bool      // add to C instead of replacing it
	nextA, nextB  cursor    // the data that the outer kernel's assembly prefetches while it computes
}

// These are the sides of the portable tile. outerPortable and outerTile are written out for this size.
const (
	portableRows = 3
	portableCols = 2
)

// outerPortable computes a strip of AB that is no wider than a tile. The rows of A for tile t start at
// a[t*tileStep], and are adjacent within each column. That layout fits both a packed A and an A that is read in place.
func outerPortable(s *strip) {
	const height = portableRows
	for i := 0; i < s.m; i += height {
		t := i / height
		a := s.a[t*s.tileStep:]
		rows := min(height, s.m-i)
		var sums [portableCols][height]float64
		b0 := s.b[:s.k]
		b1 := s.b[(s.n-1)*s.ldb:][:s.k] // b0 again, if the strip has one column
		if rows == height {
			sums = outerTile(a, s.lda, b0, b1)
		} else {
			for p := range b0 {
				for r, v := range a[p*s.lda:][:rows] {
					sums[0][r] += v * b0[p]
					sums[1][r] += v * b1[p]
				}
			}
		}
		for j := range s.n {
			store(s.c[i+j*s.ldc:], sums[j][:rows], s.add)
		}
	}
}

// outerTile returns the sums of a whole tile, by column. b0 and b1 are its two columns of B. The tile is three rows
// high because a fourth row would spill registers on amd64.
func outerTile(a []float64, lda int, b0, b1 []float64) [portableCols][portableRows]float64 {
	var s00, s01, s02, s10, s11, s12 float64 // by column, and then by row
	b1 = b1[:len(b0)]                        // lets the compiler drop the bounds check in the loop
	at := 0
	for p, x := range b0 {
		v := a[at : at+portableRows]
		y := b1[p]
		s00 += v[0] * x
		s10 += v[0] * y
		s01 += v[1] * x
		s11 += v[1] * y
		s02 += v[2] * x
		s12 += v[2] * y
		at += lda
	}
	return [portableCols][portableRows]float64{{s00, s01, s02}, {s10, s11, s12}}
}

// innerPortable computes a strip of AᵀB no wider than innerCols.
func innerPortable(s *strip) {
	const height = 4 // the number of sums that one loop accumulates
	for i := 0; i < s.m; i += height {
		// If the tile reaches past the last column of A, it repeats the last column and discards the extra sums.
		column := func(r int) []float64 {
			index := min(i+r, s.m-1)
			return s.a[index*s.lda:][:s.k]
		}
		a0 := column(0)
		a1 := column(1)
		a2 := column(2)
		a3 := column(3)
		for j := range s.n {
			var s0, s1, s2, s3 float64
			for p, x := range s.b[j*s.ldb:][:s.k] {
				s0 += a0[p] * x
				s1 += a1[p] * x
				s2 += a2[p] * x
				s3 += a3[p] * x
			}
			sums := []float64{s0, s1, s2, s3}
			rows := min(height, s.m-i)
			store(s.c[i+j*s.ldc:], sums[:rows], s.add)
		}
	}
}

// store puts sums in c, or adds them to c if add is set.
func store(c, sums []float64, add bool) {
	for i, v := range sums {
		if add {
			v += c[i]
		}
		c[i] = v
	}
}
