// Package bytesize has the units of sizes in bytes.
package bytesize

// A kibibyte, a mebibyte and a gibibyte.
const (
	KiB = 1 << 10
	MiB = 1 << 20
	GiB = 1 << 30
)
