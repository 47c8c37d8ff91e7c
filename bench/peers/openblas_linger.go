//go:build openblas || syrk || lapack

package main

import "time"

// openblasLinger is how long to wait for OpenBLAS's idle threads to stop spinning, before our own code is timed. By
// default they spin for 2²⁸ cycles (THREAD_TIMEOUT in OpenBLAS's source), which is 119 ms at 2.25 GHz, and less on a
// faster clock.
const openblasLinger = 120 * time.Millisecond
