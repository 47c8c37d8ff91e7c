//go:build !(amd64 || arm64 || loong64 || mips64le || ppc64le || riscv64 || wasm)

package platform

// This does not compile, and the compiler's message quotes the string.
const _ int = "cellbench needs a 64-bit little-endian processor"
