package bic

// A Shape is the sizes of a product: C is M by N, and each sum has K terms.
type Shape struct {
	M, N, K    int
	Transposed bool
}

// A Step is a call of [Multiplier.Multiply], made a number of times in a row.
type Step struct {
	Times    int
	Products []Shape
}

// A Workload is what an Engine does for given sizes. It lets the work be timed
// without being done.
type Workload struct {
	Training bool
	Steps    []Step
	// Elements counts the trips of the loops outside the products.
	Elements int64
	// EigenOrder is the order of the matrix that is diagonalised, if any.
	EigenOrder int
}

// Flops counts the products' operations.
func (w Workload) Flops() (flops float64) {
	for _, step := range w.Steps {
		for _, s := range step.Products {
			flops += 2 * float64(step.Times) * float64(s.M) * float64(s.N) * float64(s.K)
		}
	}
	return flops
}

func (w *Workload) add(times int, products ...Shape) {
	w.Steps = append(w.Steps, Step{times, products})
}

// Kept is the number of vectors in a subspace trained on some differences.
func Kept(differences int, cutoff float64) int { return int(float64(differences-1) * cutoff / 100) }

// Training is the work of fitting one subspace; Train fits two. The thesis forms
// XᵀX, all of XV, and XᵀX again.
func (e Engine) Training(pixels, differences int, cutoff float64) Workload {
	w := Workload{Training: true, EigenOrder: differences}
	gram, vectors := Shape{differences, differences, pixels, true}, Kept(differences, cutoff)
	if e.Thesis {
		vectors = differences
	}
	w.add(1, gram)
	w.add(1, Shape{pixels, vectors, differences, false})
	if e.Thesis {
		w.add(1, gram)
	}
	// Differences are formed, summed and centred; vectors are measured and scaled.
	w.Elements = int64(pixels) * int64(3*differences+2*vectors)
	return w
}

// Projection is the work of Project, with subspaces of the given numbers of
// vectors. The thesis makes one product a subspace for each pair j <= i.
// Otherwise each image is projected once; the count then leaves out pairs so
// nearly identical that they are scored in the thesis's way.
func (e Engine) Projection(pixels, images, intra, extra int) Workload {
	var w Workload
	pair := []Shape{{intra, 1, pixels, true}, {extra, 1, pixels, true}}
	pairs, vectors := int64(images*(images+1)/2), int64(intra+extra)
	// Each subspace's difference is formed, centred and measured, and then scored.
	perPair := 2*3*int64(pixels) + vectors
	if e.Thesis {
		w.add(int(pairs), pair...)
		w.Elements = pairs * perPair
		return w
	}
	w.add(1, Shape{intra + 1, 1, pixels, true})
	w.add(1, Shape{extra + 1, 1, pixels, true})
	w.add(1, pair...)
	loaded := 0
	for first, size := 0, panelSize(images); first < images; first += size {
		rows := min(size, images-first)
		w.add(1, Shape{intra + extra + 2, rows, pixels, true})
		w.add(1, Shape{rows, rows, pixels, true})
		if first > 0 {
			w.add(first/size, Shape{size, rows, pixels, true})
		}
		loaded += rows + first
	}
	// The axes are copied, and the images averaged and centred.
	w.Elements = int64(pixels)*(vectors+2+int64(images+loaded)) + perPair + 2*pairs*vectors
	return w
}
