// Package kit has the parts that kernels are built from. None of them adds a
// DMA command, a wait or an instruction beyond those that it is asked for.
//
// In the order in which a [kernels.Problem] needs them:
//
//   - Keys: [Choice] and [Without] declare the usual ones.
//   - Sizes: [CheckMemory] and [Overfull] refuse what a Cell cannot hold.
//   - Inputs: [OpenArray] finds a file's sizes, [Load] reads it, and [Noise]
//     stands in for it. [CheckRange] refuses what single precision cannot hold.
//     A [Picture] is an image file or an array, seen as planes.
//   - Main memory: [CopyIn] and [CopyOut] move the rows of a [Rect].
//   - Control code: a [Ring] is buffers that are used in turn, each [Buffer] with
//     its own tag, and [Prefetch] keeps them filled. [Serve] hands out the jobs of
//     a [Queue], which each SPE gets from [Jobs]. A [Pass] is one stage, which
//     the PPE starts and awaits by mail.
//   - Routines: a [Style] writes one loop as scalar, vector or pipelined code,
//     with [Advance], [Multiply], [Zip] and [Unzip]. [CompileOblivious] makes
//     them from Go.
//   - Outputs: [CheckArrayName] before the run, and [Save] after it. [SaveBytes]
//     is for any other file.
package kit
