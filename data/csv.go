package data

import (
	"encoding/csv"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The parsers in this file panic on a damaged table, since the tables are embedded in the program.

// records returns the rows of a CSV table, without its header.
func records(text string) [][]string {
	all, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		panic(err)
	}
	return all[1:]
}

// knownRole parses a role, and panics if it is not in Roles.
func knownRole(text string) Role {
	if !slices.Contains(Roles, Role(text)) {
		panic("data: bad role " + text)
	}
	return Role(text)
}

// positive parses a number, and panics unless it is above zero.
func positive(text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || value <= 0 {
		panic("data: bad value " + text)
	}
	return value
}
