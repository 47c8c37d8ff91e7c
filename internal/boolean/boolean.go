// Package boolean converts truth values to numbers.
package boolean

// OneIf returns 1 if condition is true, and otherwise 0. It compiles without a branch, which the host could mispredict.
func OneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
