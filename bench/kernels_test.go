package bench

import "testing"

func BenchmarkGEMM(b *testing.B)       { benchmark(b) }
func BenchmarkBIC(b *testing.B)        { benchmark(b) }
func BenchmarkFFT(b *testing.B)        { benchmark(b) }
func BenchmarkDWT(b *testing.B)        { benchmark(b) }
func BenchmarkTDFIR(b *testing.B)      { benchmark(b) }
func BenchmarkWarp(b *testing.B)       { benchmark(b) }
func BenchmarkCovariance(b *testing.B) { benchmark(b) }
func BenchmarkRNG(b *testing.B)        { benchmark(b) }
func BenchmarkOption(b *testing.B)     { benchmark(b) }
func BenchmarkCDO(b *testing.B)        { benchmark(b) }
func BenchmarkCellSs(b *testing.B)     { benchmark(b) }
func BenchmarkPeak(b *testing.B)       { benchmark(b) }
