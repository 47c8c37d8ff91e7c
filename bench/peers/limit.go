//go:build (openblas || volk) && amd64

package main

/*
typedef double wide __attribute__((vector_size(64)));
typedef double narrow __attribute__((vector_size(32)));

// CHAINS is the body of a function that executes n vector FMA instructions, rounded up to a multiple of twelve.
// They form twelve independent chains of sums. Two FMA pipes with a latency of up to six cycles need that many to stay
// full, and the sums still fit in AVX2's sixteen registers.
#define CHAINS(type, n) { \
	type one = (type){0} + 1; \
	type sums[12] = {0}; \
	for (; n > 0; n -= 12) { \
		_Pragma("GCC unroll 12") \
		for (int i = 0; i < 12; i++) \
			__asm__ volatile("vfmadd231pd %1, %1, %0" : "+v"(sums[i]) : "v"(one)); \
	} \
}
__attribute__((target("avx512f"))) static void fma_wide(long n) CHAINS(wide, n)
__attribute__((target("avx2,fma"))) static void fma_narrow(long n) CHAINS(narrow, n)
*/
import "C"

import (
	"github.com/cellbench/cellbench/bench/peers/internal/duel"
	"github.com/cellbench/cellbench/internal/simd"
)

// registerLimit registers a pseudo-peer for those cases that have Paper set. The peer is a bare loop that does the same
// number of fused multiply-adds (FMA) as the case, on elements of size elemBytes. The ratio in its table is therefore
// the kernel's fraction of the processor's peak. With several threads, the loop does one thread's part of the work.
func registerLimit(kernel string, elemBytes int, cases []duel.Case) {
	if simd.Best == simd.Portable { // the processor may lack FMA
		return
	}
	limit := duel.Peer{Kernel: kernel, Version: "the FMA peak"}
	for _, c := range cases {
		if !c.Paper {
			continue
		}
		setup := c.Setup
		c.Setup = func(threads int) duel.Pair {
			p := setup(threads)
			multiplyAdds := int(c.Flops) / 2 // each counts as two operations
			p.Theirs = fmaLoop(multiplyAdds * elemBytes / threads)
			p.Check = func() error { return nil } // the loop computes nothing
			return p
		}
		limit.Cases = append(limit.Cases, c)
	}
	peers.Add(limit)
}

// fmaLoop returns a function for [duel.Pair.Theirs]. For each call, it executes enough of the widest vector FMA
// instructions to produce the given bytes of results.
func fmaLoop(bytes int) func(calls int) {
	const (
		avx512Bytes = 64 // in a vector
		avx2Bytes   = 32
	)
	if simd.Best == simd.AVX512 {
		return func(calls int) { C.fma_wide(C.long(calls * bytes / avx512Bytes)) }
	}
	return func(calls int) { C.fma_narrow(C.long(calls * bytes / avx2Bytes)) }
}
