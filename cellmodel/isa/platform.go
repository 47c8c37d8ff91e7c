package isa

// The simulator keeps 32-bit words in ints. This import fails the build on a processor whose int is too narrow.
import _ "github.com/cellbench/cellbench/internal/platform"
