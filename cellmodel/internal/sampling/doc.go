// Package sampling lets fast mode simulate only a sample of a long run's DMA.
//
// All control code runs, so every count, and every cycle of computation, is
// exact. Only the time that an SPE waits for DMA is estimated.
//
// An SPE's work is cut into segments, each of which ends at a wait. Segments are
// of one pattern if they, and the ones before them, compute for the same cycles
// and issue the same commands. The run then alternates between two states:
//
//   - In a window, DMA is simulated and each pattern's mean wait is measured.
//   - In a fast-forward, commands are only noted, and a segment is charged its
//     pattern's mean from the latest window.
//
// Each window is also a test of the means from the one before. The better they
// predicted it, the longer the next fast-forward may be; if the waits are
// erratic there is none. A fast-forward ends early at whatever the window did not
// see: a new pattern, a thread that starts or ends, a signal or a mailbox word.
// The commands that are still outstanding are then given to the MFC.
//
// While a run is far from being long enough to skip any of, the sampler pauses
// between windows, and the SPEs only count their commands.
//
// A leap is a fast-forward in which control code need not run either, because
// every SPE is in a loop whose rounds it has promised to be alike.
//
// A [Sampler] makes those decisions for a chip, and a [Stream] follows one SPE.
package sampling
