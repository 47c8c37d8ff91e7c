package gemm

// A strip is a kernel's task: m rows and a few columns of C, from k terms each.
// No dimension is zero. The assembly's declarations repeat this type.
type strip = struct {
	a, b, c       []float64
	lda, ldb, ldc int    // elements from one column to the next
	tileStep      int    // elements of a from one tile's rows to the next's
	m, n, k       int    // the rows and columns of c, and the terms of each sum
	add           bool   // add to C instead of replacing it
	nextA, nextB  cursor // what the assembly prefetches meanwhile
}

// outerPortable computes a strip of AB no wider than a tile. Row i of A is at
// a[i/rows*tileStep+i%rows], with rows the height of a tile, so A may be packed.
func outerPortable(s *strip) {
	const height = 3 // of the portable tile
	for i := 0; i < s.m; i += height {
		a := s.a[i/height*s.tileStep:]
		rows := min(height, s.m-i)
		var sums [2][height]float64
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
			put(s.c[i+j*s.ldc:], sums[j][:rows], s.add)
		}
	}
}

// outerTile returns a whole tile's sums, by column. It is three rows high since a fourth spills registers on amd64.
func outerTile(a []float64, lda int, b0, b1 []float64) [2][3]float64 {
	var s00, s01, s02, s10, s11, s12 float64
	b1 = b1[:len(b0)]
	at := 0
	for p, x := range b0 {
		v := a[at : at+3]
		y := b1[p]
		s00 += v[0] * x
		s10 += v[0] * y
		s01 += v[1] * x
		s11 += v[1] * y
		s02 += v[2] * x
		s12 += v[2] * y
		at += lda
	}
	return [2][3]float64{{s00, s01, s02}, {s10, s11, s12}}
}

// innerPortable computes a strip of AᵀB no wider than innerCols.
func innerPortable(s *strip) {
	const height = 4 // sums made side by side
	for i := 0; i < s.m; i += height {
		// Past the last column of A, the tile repeats that one.
		column := func(r int) []float64 { return s.a[min(i+r, s.m-1)*s.lda:][:s.k] }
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
			put(s.c[i+j*s.ldc:], sums[:min(height, s.m-i)], s.add)
		}
	}
}

// put stores sums in c, or adds them to it.
func put(c, sums []float64, add bool) {
	for i, v := range sums {
		if add {
			v += c[i]
		}
		c[i] = v
	}
}

// packPortable copies a, or its transpose, into dst as tiles of the given height,
// each column-major. It skips the first doneRows×doneCols of the result.
func packPortable(dst []float64, a Matrix, trans bool, height, doneRows, doneCols int) {
	m, k := a.Rows, a.Cols      // of the result
	down, across := 1, a.Stride // the steps between elements
	if trans {
		m, k = k, m
		down, across = across, down
	}
	first := 0
	if doneCols == k {
		first = doneRows
	}
	for i := first; i < m; i++ {
		tile := dst[i/height*height*k:]
		to := tile[i%height:]
		from := a.Data[i*down:]
		firstColumn := 0
		if i < doneRows {
			firstColumn = doneCols
		}
		for p := firstColumn; p < k; p++ {
			to[p*height] = from[p*across]
		}
	}
}
