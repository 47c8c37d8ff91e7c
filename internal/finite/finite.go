// Package finite tells numbers from NaN and infinity.
package finite

// Number lists the types that [Is] takes. An integer is always finite.
type Number interface {
	float64 | float32 | complex64 | int32 | uint32 | uint16 | uint8
}

// Is reports whether v is neither NaN nor infinite. A complex number is finite if both of its parts are.
func Is[T Number](v T) bool {
	// Unlike math.IsNaN and math.IsInf, this needs no conversion: v-v is NaN if v is NaN or infinite, and otherwise 0.
	return v-v == 0
}

// All reports whether every one of the values is finite.
func All[T Number](values []T) bool {
	for _, v := range values {
		if !Is(v) {
			return false
		}
	}
	return true
}
