//go:build !amd64

package dwt

var vectorLevels []vectorRoutines

func fence() {}

func liftBlock[T Sample](*block, *cascade[T], direction) { panic("dwt: no vector code") }
