//go:build openblas || syrk || lapack

package main

import "time"

// openblasLinger is the Linger of every peer that uses OpenBLAS. By default, its idle threads spin for 2²⁸ cycles
// before they sleep (THREAD_TIMEOUT in its source). This covers that on a clock of 2.25 GHz or more.
const openblasLinger = 120 * time.Millisecond
