//go:build (openblas || volk) && !amd64

package main

import "github.com/cellbench/cellbench/bench/peers/internal/duel"

// registerLimit does nothing, because the loop that measures the processor's peak exists only for amd64.
func registerLimit(string, int, []duel.Case) {}
