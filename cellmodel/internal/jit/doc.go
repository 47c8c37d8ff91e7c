// Package jit translates SPU code to x86-64, to run it faster than package spu's interpreter.
//
// The interpreter is the definition. On a host with AVX2, a block that it has run often enough to repay the effort is
// translated. Results, counts and exits are the same either way.
//
// # Meaning
//
// A lowering gives each instruction's meaning in host instructions (lower*.go), on values that stay in host registers
// as far as they fit (emitter.go). The few computations that have no lowering are helper calls to the interpreter.
// So are those that may raise status flags in a core that keeps them, except for single-precision arithmetic.
//
// A block runs as one transaction, or several if helper calls divide it (translate.go). A transaction has no branches
// inside, and keeps an undo log of what its stores replace (address.go). It only takes note of anything that needs the
// interpreter: a load or store that meets a guard, or a floating-point result outside the range in which host and SPU
// agree (float.go). If it has noted nothing by its end, it commits its results to the core's registers. Otherwise it
// takes a side exit: its stores are undone, and the interpreter runs it instead. The interpreter also does system
// instructions, except the channel writes that can be left in a latch.
//
// # Timing
//
// Translated code knows no issue rules. What a block costs depends only on the pipeline's state before it and on how
// its branch turns out, so each such transition is worked out once, in a table of [spu.Transitions]. At its end
// (exits.go), a block looks its transition up there, adds the cycles, takes the next state and jumps to the next block
// (stubs.go). For a profile, it also counts the transition.
//
// # Containment
//
// Translated code reaches the core's registers, local store and guards, which are plain arrays, and this package's own
// tables. All else is copied in and out through a frame (frame.go). Every local-store address is masked, and every
// branch goes through a table of entry points. The code returns to Go after a slice of cycles at the latest, with the
// host's rounding mode restored (run.go). If the host refuses executable memory, the interpreter carries on.
//
// The cores of a chip take turns, so they share a [Cache] without locks (cache.go). A translation is known by its
// address and its words, and each core enters only those that it has decoded from its own local store. Translations
// are unmapped with the last core.
package jit
