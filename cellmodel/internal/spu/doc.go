// Package spu executes SPU instructions and counts their cycles. It is the reference for what each instruction computes
// and when it issues. "The manual" in its comments is IBM's SPU Instruction Set Architecture, and "the host" is the
// computer that runs the simulation.
//
// An SPU is one of the Cell's vector processors. Its registers hold 16 bytes, a quadword. Its code and data lie in a
// private memory, the local store, and DMA commands copy data between that and main memory while the SPU runs on. The
// SPU talks to the rest of the chip by reading and writing numbered ports, called channels. docs/glossary.md has the
// other terms.
//
// Results and timing are computed separately:
//
//   - The tables of operations say what each instruction computes (integer.go, permute.go, single.go, double.go),
//     and which floating-point flags it raises (flags.go) in the status register (status.go).
//   - The [Pipeline] says when it issues (pipeline.go), and can be saved and restored as a [State] (state.go).
//
// A [Core] decodes its local store (decode.go) into basic blocks (block.go) of decoded instructions, called steps,
// which it may share with other cores (shared.go). It computes and issues the steps one by one (interpret.go). It
// returns to its caller for anything that involves the rest of the chip: a channel, a stop, or a load or store that
// races with a DMA command (guard.go). A channel write that only leaves a value for later use seldom causes a return:
// the core keeps the value for its caller, and runs on (latch.go).
//
// That is the plain interpreter. There are two faster ways to run a block, which give the same results and cycles. Both
// look up the block's cycles in a table of [Transitions], instead of issuing each instruction. The default is the quick
// interpreter (quick.go), which also has faster versions of the commonest operations (quick_*.go). The other is a
// [Translator], such as the one in package jit.
package spu
