// Package kit has the parts that kernels are built from. The parts have no hidden cost: they issue only the DMA
// commands, waits and instructions that the caller asks for. See docs/glossary.md for the Cell's terms, such as
// local store, tag, line, quadword, routine and control code.
//
// In the order in which a [kernels.Problem] needs them:
//
//   - Keys, which are an experiment's settings: [Choice], [ChoiceAmong], [NumberOr] and [Without] declare common
//     kinds. On the host, [CellOnly] refuses a change to a key that affects only the Cell's code.
//   - Sizes: [CheckMemory], [CheckProgram] and [Overfull] report a problem that is too large for main memory or the
//     local store.
//   - Inputs: [OpenArray] reads a file's sizes, and [Load] reads its elements. [Noise] generates inputs when there
//     is no file. [CheckRange] rejects data outside the range of single precision. A [Picture] presents an image
//     file or an array as planes of samples.
//   - Main memory: [CopyIn] and [CopyOut] copy the rows of a [Rect] from and to the host.
//   - Control code: a [Ring] is a set of buffers that are used in turn, each [Buffer] with its own tag, and
//     [Prefetch] or [PrefetchEach] keeps them filled. [Serve] hands out the jobs of a [Queue], which each SPE
//     receives from [Jobs]. [Pass] runs one stage of a computation, which the PPE starts and awaits through the
//     mailboxes.
//   - Routines: a [Style] emits one loop as scalar, vector or pipelined code. [Advance], [Clear], [Multiply],
//     [Divide], [ShiftRight], [Zip] and [Unzip] emit common operations. [Compile] and [CompileOblivious] compile
//     routines from Go.
//   - Outputs: [CheckArrayName] checks the path before the run, and [Save] writes the array after it.
//     [CheckFileName] and [SaveBytes] do the same for any other kind of file.
package kit
