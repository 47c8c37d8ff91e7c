package dwt

import (
	"slices"

	"github.com/cellbench/cellbench/internal/alias"
)

// The lifting constants of the 9/7 filter (ITU-T T.800, Annex F). The forward
// transform adds to each odd, even, odd and then even sample the sum of its
// two neighbours times Alpha, Beta, Gamma and Delta. It then divides the even
// samples, which are the low band, by K and multiplies the odd ones by K.
const (
	Alpha = -1.586134342059924
	Beta  = -0.052980118572961
	Gamma = 0.882911075530934
	Delta = 0.443506852043971
	K     = 1.230174104914001
)

// predict53 returns what the reversible 5/3 filter (ITU-T T.800, Annex F) subtracts from an odd sample, given the sum
// of its two neighbours: half the sum, rounded down.
func predict53(sum int32) int32 { return sum >> 1 }

// update53 returns what the 5/3 filter then adds to an even sample: a quarter of the sum, rounded to nearest.
func update53(sum int32) int32 { return (sum + 2) >> 2 }

// ForwardReference is [Forward] in plain Go on one thread, step by step as
// the standard defines it.
func ForwardReference[T Sample](dst, src Plane[T], levels int) error {
	err := checkTransform(forward, &dst, &src, levels)
	if err != nil || src.Rect.Empty() {
		return err
	}
	copyOverlapping(dst, src)
	line := make([]T, max(dst.Rect.Dx(), dst.Rect.Dy()))
	for level := range Depth(dst.Rect, levels) {
		r := Resolution(dst.Rect, level)
		parityX, parityY := r.Min.X&1, r.Min.Y&1
		for x := range r.Dx() {
			analyse(dst.Pix[x:], dst.Stride, parityY, line[:r.Dy()])
		}
		for y := range r.Dy() {
			analyse(dst.Row(y), 1, parityX, line[:r.Dx()])
		}
	}
	return nil
}

// InverseReference is [Inverse] in plain Go on one thread.
func InverseReference[T Sample](dst, src Plane[T], levels int) error {
	err := checkTransform(inverse, &dst, &src, levels)
	if err != nil || src.Rect.Empty() {
		return err
	}
	copyOverlapping(dst, src)
	line := make([]T, max(dst.Rect.Dx(), dst.Rect.Dy()))
	for level := Depth(dst.Rect, levels) - 1; level >= 0; level-- {
		r := Resolution(dst.Rect, level)
		parityX, parityY := r.Min.X&1, r.Min.Y&1
		for y := range r.Dy() {
			synthesise(dst.Row(y), 1, parityX, line[:r.Dx()])
		}
		for x := range r.Dx() {
			synthesise(dst.Pix[x:], dst.Stride, parityY, line[:r.Dy()])
		}
	}
	return nil
}

// copyOverlapping copies src to dst, even if they share memory. They must not be empty.
func copyOverlapping[T Sample](dst, src Plane[T]) {
	if alias.Overlap(dst.span(), src.span()) {
		src.Pix = slices.Clone(src.span())
	}
	dst.copyFrom(src)
}

// analyse transforms in place the len(line) samples data[0], data[stride], ..., and stores the low band ahead of the
// high band. parity is 1 if the first sample's coordinate is odd, and otherwise 0. line is scratch space.
func analyse[T Sample](data []T, stride, parity int, line []T) {
	if len(line) == 1 {
		if parity == 1 {
			data[0] *= 2 // the standard doubles a lone odd sample
		}
		return
	}
	for i := range line {
		line[i] = data[i*stride]
	}
	even, odd := parity, 1-parity // the indices of the first samples at an even and at an odd coordinate
	switch x := any(line).(type) {
	case []int32:
		lift(x, odd, func(v, sum int32) int32 { return v - predict53(sum) })
		lift(x, even, func(v, sum int32) int32 { return v + update53(sum) })
	case []float32:
		lift(x, odd, func(v, sum float32) float32 { return v + Alpha*sum })
		lift(x, even, func(v, sum float32) float32 { return v + Beta*sum })
		lift(x, odd, func(v, sum float32) float32 { return v + Gamma*sum })
		lift(x, even, func(v, sum float32) float32 { return (v + Delta*sum) / K }) // also scales
		lift(x, odd, func(v, _ float32) float32 { return v * K })                  // only scales
	}
	for i, v := range line {
		data[mallat(i, len(line), parity)*stride] = v
	}
}

// synthesise undoes analyse.
func synthesise[T Sample](data []T, stride, parity int, line []T) {
	if len(line) == 1 {
		if parity == 1 {
			data[0] /= 2
		}
		return
	}
	for i := range line {
		line[i] = data[mallat(i, len(line), parity)*stride]
	}
	even, odd := parity, 1-parity // the indices of the first samples at an even and at an odd coordinate
	switch x := any(line).(type) {
	case []int32:
		lift(x, even, func(v, sum int32) int32 { return v - update53(sum) })
		lift(x, odd, func(v, sum int32) int32 { return v + predict53(sum) })
	case []float32:
		lift(x, odd, func(v, _ float32) float32 { return v / K })              // only scales
		lift(x, even, func(v, sum float32) float32 { return v*K - Delta*sum }) // also scales
		lift(x, odd, func(v, sum float32) float32 { return v - Gamma*sum })
		lift(x, even, func(v, sum float32) float32 { return v - Beta*sum })
		lift(x, odd, func(v, sum float32) float32 { return v - Alpha*sum })
	}
	for i, v := range line {
		data[i*stride] = v
	}
}

// lift updates every other sample, starting at first, from the sum of its two
// neighbours. The line, of at least two samples, is mirrored about its ends.
func lift[T Sample](x []T, first int, update func(v, sum T) T) {
	last := len(x) - 1
	for i := first; i <= last; i += 2 {
		left, right := i-1, i+1
		if i == 0 {
			left = right
		}
		if i == last {
			right = left
		}
		x[i] = update(x[i], x[left]+x[right])
	}
}

// mallat returns the index of sample i, of n samples, once those at even coordinates are moved ahead of those at
// odd coordinates. parity is 1 if sample 0 has an odd coordinate, and otherwise 0.
func mallat(i, n, parity int) int {
	if (i+parity)&1 == 0 {
		return i / 2
	}
	return lowCount(n, parity) + i/2
}
