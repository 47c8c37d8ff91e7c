// Package spu executes SPU instructions and counts their cycles.
//
// Meaning and timing are apart. The tables of operations say what each
// instruction computes; the Pipeline says when it issues. A Core runs both over
// its local store, a block at a time, and returns to its caller for anything
// that involves the rest of the chip.
//
// # Translation
//
// The interpreter is the definition. On a host with AVX2, a block that it has
// run often enough to repay the effort is translated to x86-64. Results, counts
// and exits are the same either way.
//
// A recipe gives each instruction's meaning in host instructions (recipes*.go),
// on values that stay in host registers as far as they fit (values.go). A block
// runs as a transaction (translate.go). It has no branches inside, logs what its
// stores replace, and only takes note of anything that needs the interpreter: a
// load or store that meets a guard, or a floating-point result outside the range
// in which host and SPU agree. If it has noted nothing by its end, it writes its
// results to Core.Reg. Otherwise its stores are undone and the interpreter runs
// it instead. The interpreter also does system instructions, and computes the
// few others that have no recipe, between two transactions. Every local-store
// address is masked, and every branch goes through a table of entry points.
//
// Translated code knows no issue rules. What a block costs depends only on the
// pipeline's state before it and on how its branch turns out, so the Pipeline
// works out each such passage once (memo.go). At its end, a block looks up its
// passage in a hash table, adds the cycles, takes the next state and jumps to
// the next block (stubs.go). It comes back to Go after a slice of cycles at
// the latest, with the host's rounding mode restored (native.go).
//
// The cores of a chip take turns, so they share translations and passages
// without locks (group.go). A block is known by its address and its words, and
// each core enters only those that it has decoded from its own local store.
// When code is overwritten, the core drops its blocks and entry points.
// Translations are unmapped with the last core.
package spu
