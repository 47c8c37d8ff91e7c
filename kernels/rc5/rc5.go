// Package rc5 is Rivest's block cipher RC5, with words of 32 bits.
//
// It is a benchmark, and is not for protecting data. It encrypts each block independently, with no chaining and no
// padding, so equal blocks stay equal and nothing detects a change.
package rc5

import (
	"embed"
	"fmt"
	"math/bits"

	_ "github.com/cellbench/cellbench/internal/platform" // stops the build on an unsupported processor
	"github.com/cellbench/cellbench/internal/round"
)

// The limits of RC5's parameters.
const (
	MaxKey    = 255 // bytes
	MaxRounds = 255
)

// Source holds the source of [Encrypt] and [Decrypt], to be compiled for the SPU.
//
//go:embed blocks.go
var Source embed.FS

// Expand returns a key's schedule: two words that are added to a block first, and two for each round.
func Expand(key []byte, rounds int) ([]uint32, error) {
	if len(key) > MaxKey {
		return nil, fmt.Errorf("the key has %d bytes; use at most %d", len(key), MaxKey)
	}
	if rounds < 0 || rounds > MaxRounds {
		return nil, fmt.Errorf("there are %d rounds; use 0 to %d", rounds, MaxRounds)
	}
	const wordBytes = 4
	keyWords := round.Pieces(len(key), wordBytes)
	words := make([]uint32, max(keyWords, 1)) // the key, little-endian; the empty key is one word of zero
	for i, b := range key {
		words[i/wordBytes] |= uint32(b) << (8 * (i % wordBytes))
	}

	const p, q = 0xb7e15163, 0x9e3779b9 // Rivest's constants, from the fractional parts of e and of the golden ratio
	schedule := make([]uint32, 2*rounds+2)
	for i := range schedule {
		schedule[i] = p + uint32(i)*q
	}

	// Mix the key into the schedule, in several passes over the longer of the two.
	const passes = 3
	const rotation = 3 // in bits, as RC5 defines it
	var a, b uint32
	for step := range passes * max(len(schedule), len(words)) {
		i, j := step%len(schedule), step%len(words)
		a = bits.RotateLeft32(schedule[i]+a+b, rotation)
		b = bits.RotateLeft32(words[j]+a+b, int(a+b))
		schedule[i], words[j] = a, b
	}
	return schedule, nil
}
