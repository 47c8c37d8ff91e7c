//go:build !amd64

package dwt

var vectorRoutines []routines

func fence() {}

func liftBlock[T Sample](*block, *cascade[T], direction) { panic("dwt: no vector code") }
