// Package jit translates SPU code to x86-64, to run it faster than package spu's interpreter.
//
// The interpreter defines the behaviour. On a host with AVX2, a basic block is translated once it has run often enough
// to repay the effort. Results, cycle counts and exits are the same either way.
//
// # Terms
//
// An SPU, or core, is one of the Cell's vector processors, and the host is the computer that simulates it. An SPU runs
// from a private memory, its local store, which it fills and empties with DMA commands. It issues those commands by
// writing to channels, its ports to the rest of the chip. A hint is an instruction that announces a branch's target, so
// that the branch does not stall. A halt stops the SPU if a comparison holds.
//
// A quadword is the 16 bytes of an SPU register, and its preferred slot is the word that holds a scalar. Bytes and
// words of a register are numbered as on the host, from the least significant, so the preferred slot is word 3. A
// single and a double are floating-point numbers of 32 and 64 bits.
//
// A step is a decoded SPU instruction. A guard marks a quadword of the local store that holds code or that DMA is using
// ([spu.Guard]). A latch holds a DMA parameter that the program has written to a channel ([spu.Core.Latch]).
//
// # Meaning
//
// A lowering expresses one SPU instruction in host instructions (lower*.go). It works on values, which stay in host
// registers as far as they fit (emitter.go). For the few computations that have no lowering, translated code makes a
// helper call: it returns to Go, and the interpreter computes that one step. In a core that keeps the floating-point
// status flags, instructions that may raise flags are helper calls too, except for single-precision arithmetic.
//
// A block runs as one transaction, or several if helper calls divide it (translate.go). A transaction always runs to
// its end, and keeps an undo log of what its stores overwrite (access.go). Some steps turn out to need the interpreter:
// a load or store that meets a guard, or a floating-point result outside the range in which host and SPU agree
// (float.go). Such a step only requests a side exit, which is taken when the transaction ends: its stores are undone,
// and the interpreter runs the rest of the block from the transaction's first step. With no such request, the
// transaction commits its results to the core's registers. The interpreter also executes branches that involve the
// SPU's interrupts or events, and system instructions other than halts and writes to latches.
//
// # Timing
//
// Translated code does not apply the issue rules. What a block costs depends only on the pipeline's state before it
// and on how its branch turns out, so each such transition is worked out once, in a table of [spu.Transitions]. At its
// end (exits.go), a block looks its transition up there, adds the cycles, takes the next state and jumps to the next
// block (stubs.go). For a profile, it also counts the transition.
//
// # Containment
//
// Translated code reaches the core's registers, local store and guards, which are plain arrays, and this package's own
// tables. All else is copied in and out through a frame (frame.go). Every local-store address is masked, and every
// branch goes through a table of entry points. The code returns to Go within a budget of cycles, with the host's
// rounding mode restored (run.go). If the host refuses executable memory, the interpreter carries on.
//
// The cores of a chip take turns, so they share a [Cache] without locks (cache.go). A translation is identified by its
// address, its instruction words, and whether the core keeps the status flags. A core enters only translations of
// blocks that it has decoded from its own local store. The translations are unmapped once no core refers to the cache.
package jit
