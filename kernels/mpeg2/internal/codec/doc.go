// Package codec decodes the slices of MPEG-2 video (ITU-T H.262), in Go that compiles both for the host and for the
// SPU, the processor of the Cell's vector cores (SPEs).
//
// Its unit of work is a row of macroblocks, which it takes a [Batch] at a time:
//
//  1. [Parser.Parse] reads some macroblocks, and lists the pieces of other frames that they are predicted from.
//  2. The caller fetches those pieces, which on a Cell takes DMA.
//  3. Reconstruction does the motion compensation and the inverse DCT, and makes a [Tile] of each macroblock.
//  4. The caller stores the tiles in their frame.
//
// On the host, [HostLoops] do the steps after the first.
//
// These terms are the package's own:
//
//   - A quad is 16 bytes, the size of an SPU register, and holds one row of a macroblock.
//   - A strip is one column of a frame's macroblocks, which lies together in memory. See [Layout].
//   - A piece is some consecutive rows of a strip, which one DMA transfer fetches.
//   - A half-quad is the eight bytes of a quad that one row of an 8 x 8 block covers.
//
// The numbers of sections and tables in comments are the standard's.
package codec
