//go:build (openblas || volk) && !amd64

package main

import "github.com/cellbench/cellbench/bench/peers/internal/duel"

func registerLimit(string, int, []duel.Case) {}
