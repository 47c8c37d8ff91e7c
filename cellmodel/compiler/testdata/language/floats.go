package main

import "math"

var seed uint64 = 1

func random() uint64 {
	seed ^= seed << 13
	seed ^= seed >> 7
	seed ^= seed << 17
	return seed
}

var specials = [...]float64{
	0, math.Copysign(0, -1), 1, -1, 0.1, 3, 1 - 0x1p-53, 2 - 0x1p-52, 1e300, -1e-300, 0x1p-1022, 0x1.8p52, -2.5, 1e21,
	math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN(),
}

var hash uint64

//go:noinline
func note(x float64) {
	if x != x {
		x = 42
	}
	hash = hash*1000003 + math.Float64bits(x)
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// Doubles are IEEE's, unless an operand is denormal.
func doubles() {
	for _, x := range specials {
		for _, y := range specials {
			for _, result := range [...]float64{
				x + y, x - y, x * y, x / y, min(x, y), max(x, y), truth(x < y), truth(x <= y), truth(x == y), truth(x > y),
			} {
				note(result)
			}
		}
		println(x, -x, math.Sqrt(x), math.Floor(x), math.Ceil(x), math.Trunc(x), math.Abs(x), math.IsInf(x, 0), hash)
	}
	for i := range 3000 {
		x, y := math.Float64frombits(random()|1<<52), math.Float64frombits(random()|1<<53)
		n, m := int64(random())>>(i&63), random()>>(i&63)
		u, v := float64(n), float64(m|1)
		for _, result := range [...]float64{
			x / y, u / v, math.Sqrt(x), math.Sqrt(v), math.FMA(u, v, 1), float64(u*0.1) + v, float64(int32(n)), float64(uint32(m)),
			float64(int64(u / 3)), float64(uint64(v * 0.9)), float64(int32(u / 0x1p33)), float64(float32(u)), math.Floor(u / 7),
		} {
			note(result)
		}
		if i%200 == 0 {
			println(hash, x, u/v, float32(u/v))
		}
	}
}

// Singles truncate, so these have exact results.
func singles() {
	for a := int32(-300); a < 300; a += 7 {
		for b := int32(-99); b < 2000; b += 38 {
			x, y := float32(a), float32(b)
			note(float64(x*y/y + x*y - 1))
			note(float64(int32(x*0.25)) + float64(uint8(y*y*0+9)) + float64(int64(-y)) + truth(x < y) + truth(x >= y))
			note(float64(min(x, y) - max(x, 5) - x/8))
		}
	}
	println(hash, float32(1.5), float32(1e10), float32(1e-5), 100000.0, 1e6, 0.0001, 5e-324, 123456789.0)
}

func main() {
	doubles()
	singles()
}
