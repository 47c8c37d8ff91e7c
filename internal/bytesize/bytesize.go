// Package bytesize has the units of sizes in bytes.
package bytesize

// A kibibyte and a mebibyte.
const (
	KiB = 1 << 10
	MiB = 1 << 20
)
