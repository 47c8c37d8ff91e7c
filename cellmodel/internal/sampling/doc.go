// Package sampling lets fast mode simulate only a sample of a long run's DMA.
//
// An SPE is one of the Cell's eight worker cores. It moves data by giving DMA
// commands to its DMA engine, the MFC. Each command has a tag, which is a small
// number by which the SPE can later wait for it. The PPE is the core that starts
// the SPEs. docs/glossary.md explains the Cell's other terms.
//
// Counts and cycles of computation stay exact. Only the time that an SPE waits
// for DMA is estimated. A [Sampler] decides for a whole chip when DMA is
// simulated, and a [Stream] follows one SPE. Times are in cycles. Amounts of DMA
// are in bus requests, each of which moves at most one 128-byte line.
//
// # Segments and patterns
//
// A segment is an SPE's work from the end of one wait for DMA to the end of the
// next. Two segments are alike if they compute for the same cycles and issue
// similar commands. They have the same pattern if, in addition, the segments just
// before them were alike. Segments of one pattern are expected to wait for about
// as long as each other.
//
// # Windows and fast-forwards
//
// A run alternates between two states:
//
//   - In a window, DMA is simulated, and each pattern's mean wait is measured.
//   - In a fast-forward, commands are counted but not simulated, and each segment
//     is charged its pattern's mean wait.
//
// When a fast-forward ends, the commands that the SPE has not yet waited for are
// given to its MFC. A warm-up follows, in which DMA is simulated but not measured,
// while the queues fill again.
//
// Each window also tests the means from the windows before it. An SPE's
// prediction error is the cycles that it waited less those that the means
// predicted, as a share of its time. The smaller the errors, the greater the
// allowance, which is the length that the next fast-forward may have. If the
// waits are erratic, there is no fast-forward.
//
// A fast-forward is cut short if it meets more than a few segments whose patterns
// the latest window did not see.
//
// # Disturbances and epochs
//
// A disturbance is a change in which SPEs are at work, or any communication between
// threads, such as a signal or a mailbox word. It ends any fast-forward, since the
// traffic may be different afterwards, but a leap (see below) runs to its end. An
// epoch is the time from one disturbance to the next.
//
// # Effort and pauses
//
// Effort is the work that the host has spent on simulating a run's DMA. No DMA is
// skipped until it reaches a threshold. The threshold is higher where the SPEs
// compete for main memory, because a skip may then change the timing of the rest
// of the run. If they start to compete only after a skip, [Sampler.SkippedTooSoon]
// tells the caller to run the program again with all its DMA.
//
// While the effort is far below its threshold, the sampler pauses between windows.
// In a pause, all DMA is simulated, and the streams only count the commands.
//
// # Leaps
//
// In a fast-forward, the kernel's Go code still runs and issues its commands. A leap
// is a fast-forward that skips that code too. It is possible when every running
// SPE is in a loop whose rounds are alike. A round is a fixed number of the loop's
// iterations. Package fast times the rounds, and gives each stream a [Forecast].
package sampling
