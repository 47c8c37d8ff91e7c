// Package platform makes the build fail on processors where cellbench would give wrong
// results. The kernels and the simulator assume that an int has 64 bits and that numbers
// are little-endian. They import this package only for that check,
// which is in unsupported.go.
package platform
