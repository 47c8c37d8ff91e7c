// Package spu executes SPU instructions and counts their cycles. It is the definition of both.
//
// Meaning and timing are apart:
//
//   - The tables of operations say what each instruction computes (integer.go, permute.go, single.go, double.go),
//     and which floating-point flags it raises (status.go).
//   - The [Pipeline] says when it issues (pipeline.go), and can be saved and restored as a [State] (state.go).
//
// A [Core] decodes its local store (decode.go) into basic blocks (block.go), whose steps it may share with other cores
// (shared.go). It computes and issues those steps one by one (interpret.go). It returns to its caller for anything that
// involves the rest of the chip: a channel, a stop, or a load or store that races with a DMA command (guard.go).
//
// That is the plain way, and two others change only the speed. Both look up what a block costs in a table of
// [Transitions]. The quick interpreter (quick.go) is the default, and has twins of the commonest operations
// (common*.go). Or a core may hand its blocks to a [Translator], such as that of package jit.
package spu
