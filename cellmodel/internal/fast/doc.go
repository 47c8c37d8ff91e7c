// Package fast implements fast mode, which finds a run's time without computing
// its output. It saves work in three ways:
//
//   - A [Memo] keeps the cost of a routine's call, so that an equal call need not be
//     executed again.
//   - An [SPE] simulates only a sample of its DMA commands. Package [sampling] chooses
//     the sample, and defines segment, window, fast-forward, epoch, pause and leap.
//   - A [Loop] leaves out rounds that are alike.
//
// Package cellmodel calls these. The hardware reaches them only as a [hardware.Observer].
// docs/glossary.md explains the Cell's terms.
//
// # Loops
//
// A kernel that loops with cellmodel's Repeat promises that the loop's rounds are
// alike. A round is a fixed number of its iterations.
//
// A round's work is what it adds to the thread's counts of busy cycles,
// instructions, DMA commands, bus requests and messages to or from other threads. Waits
// are not work. A streak is a series of consecutive rounds that did the same work.
//
// A lap is some consecutive rounds of a streak that are run and timed together. Its
// pace is its cycles per round. The drift is the share by which the latest lap's
// pace exceeds that of the lap before. A round that is left out is charged the time
// and the counts of an average round of the latest lap.
//
// When rounds may be left out depends on what they do:
//
//   - Rounds without DMA are left out once two laps have nearly the same pace.
//   - An SPE's rounds with DMA go at a pace that depends on the other SPEs. They are
//     left out only in a leap, which all the running SPEs take together, and only
//     if each has at least longRound DMA commands.
//   - An offload is a round in which the PPE starts SPEs and waits for them to end.
//     Offloads with DMA are left out once their mean time is known well enough.
//
// The last rounds of a loop are never left out. Nor are an SPE's rounds that send or
// receive messages, or the PPE's rounds while the chip has any other thread.
//
// The kernel's promise is checked on the first round after those that were left out,
// unless that round ends the loop or issues commands in a pause. If it differs from them
// in its busy cycles or its number of DMA commands, the simulation fails. Any other
// difference between rounds only ends the streak.
package fast
