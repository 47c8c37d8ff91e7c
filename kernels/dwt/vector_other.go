//go:build !amd64

package dwt

var vectorRoutines []routines

func fence() {}
