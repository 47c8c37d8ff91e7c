//go:build !amd64

package singles

// These stubs let the package build on processors other than amd64, where [Available] reports false.

const absent = "singles: this processor has no AVX2"

func cartesianAVX2(*float32, *uint32)                    { panic(absent) }
func polarAVX2(*float32, *uint32)                        { panic(absent) }
func lowDistortionAVX2(*float32, *uint32)                { panic(absent) }
func payoffsAVX2(_, _ *float32, _, _, _, _ float32)      { panic(absent) }
func defaultsAVX2(_ *int32, _, _ *float32, _, _ float32) { panic(absent) }

func cartesianAVX512(*float32, *uint32)                    { panic(absent) }
func polarAVX512(*float32, *uint32)                        { panic(absent) }
func lowDistortionAVX512(*float32, *uint32)                { panic(absent) }
func payoffsAVX512(_, _ *float32, _, _, _, _ float32)      { panic(absent) }
func defaultsAVX512(_ *int32, _, _ *float32, _, _ float32) { panic(absent) }
