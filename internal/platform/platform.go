// Package platform stops the build on a processor that cellbench would get wrong
// results on. The kernels and the simulator count in 64-bit ints, and view numbers
// as little-endian bytes. They import this package for that effect alone.
package platform
