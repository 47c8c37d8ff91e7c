//go:build mklrng || mkloption || mklcdo

package main

/*
#include <mkl_service.h>
*/
import "C"

import "fmt"

// mklVersion returns the version of Intel's Math Kernel Library, and the code path that it chose for this processor.
func mklVersion() string {
	var v C.MKLVersion
	C.mkl_get_version(&v)
	return fmt.Sprintf("MKL %d.%d, for %s", v.MajorVersion, v.UpdateVersion, C.GoString(v.Processor))
}
