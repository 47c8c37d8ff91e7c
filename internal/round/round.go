// Package round divides and rounds integers. Lengths must not be negative, and sizes must be positive.
package round

// Pieces returns how many pieces of the given size are needed to cover length: length/size, rounded up.
func Pieces(length, size int) int { return (length + size - 1) / size }

// EqualSize returns the smallest size that covers length in as few pieces as the size limit does, so that the pieces
// are nearly equal. length must be positive.
func EqualSize(length, limit int) int {
	pieces := Pieces(length, limit)
	return Pieces(length, pieces)
}

// Up returns the first multiple of size that is at least length.
func Up(length, size int) int { return Pieces(length, size) * size }

// LowestBit returns the largest power of two that divides n, which must be positive.
func LowestBit(n int) int { return n & -n }

// AlignDown returns the greatest multiple of unit that is at most x. unit must be a power of two. x may be negative.
func AlignDown[T ~int | ~int32 | ~uint32 | ~uint64](x, unit T) T { return x &^ (unit - 1) }
