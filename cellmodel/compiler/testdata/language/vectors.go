package main

import "github.com/cellbench/cellbench/cellmodel/spu"

var hash spu.Uint4

//go:noinline
func note[V spu.Vector](vectors ...V) {
	for _, v := range vectors {
		hash = spu.Add(spu.Rl(hash, 5), spu.Cast[spu.Uint4](v))
	}
}

func anyType[V spu.Of[E], E spu.Number](a, b V, n int) {
	x := spu.Extract(b, n)
	note(spu.And(a, b), spu.Andc(a, b), spu.Or(a, b), spu.Orc(a, b), spu.Xor(a, b),
		spu.Nand(a, b), spu.Nor(a, b), spu.Eqv(a, b))
	note(spu.Sel(a, b, hash), spu.Shuffle(a, b, spu.Cast[spu.Uchar16](hash)), spu.Insert(x, a, n+1), spu.Splats[V](x))
	note(spu.Splats[V](spu.Extract(spu.Promote[V](x, 1), 1)), spu.Splats[V](3), spu.Insert(7, a, 1))
	note(spu.Slqw(a, n), spu.Slqwbyte(a, n), spu.Slqwbytebc(a, n), spu.Rlqw(a, 3),
		spu.Rlqwbyte(a, 100), spu.Rlqwbytebc(a, n))
	note(spu.Rlmaskqw(a, -n), spu.Rlmaskqwbyte(a, -3), spu.Rlmaskqwbytebc(a, n))
}

func integers[V interface {
	spu.Halves | spu.Words
	spu.Of[E]
}, E spu.Number](a, b V, n int) {
	anyType(a, b, n)
	note(spu.Add(a, b), spu.Sub(a, b), spu.Add(a, spu.Splats[V](5)), spu.Sub(spu.Splats[V](5), a),
		spu.Cmpeq(a, b), spu.Cmpgt(a, b))
	note(spu.Sl(a, n), spu.Sl(a, 3), spu.Sl(a, b), spu.Rl(a, n), spu.Rlmask(a, -4),
		spu.Rlmaska(a, -n), spu.Rlmaska(a, -20))
	note(spu.Gather(a))
}

var (
	x, y  [203]float32
	bytes [64]uint8
)

//go:noinline
func saxpy(a float32, x, y []spu.Float4) {
	scale := spu.Splats[spu.Float4](a)
	for i := range x {
		y[i] = spu.Madd(scale, x[i], y[i])
	}
}

func memory() {
	for i := range x {
		x[i], y[i] = float32(i), float32(i%7)
	}
	xs, ys := spu.Vectors[spu.Float4](x[:]), spu.Vectors[spu.Float4](y[:])
	for _, n := range [...]int{0, 1, 5, 20, 47} {
		saxpy(0.3, xs[:n], ys)
		saxpy(0.5, ys[:n], ys)
		saxpy(0.5, ys[:n], ys[3:]) // each trip reads what an earlier one wrote
		saxpy(0.5, ys[2:][:n], ys)
		note(ys...)
	}
	for i := range 40 {
		v := spu.Uchar16(bytes[i:])
		v[i&15] += uint8(i)
		v[3]++
		*(*[16]uint8)(bytes[i+i%3:]) = v
		note(v)
	}
}

func main() {
	a, b := spu.Uint4{1, 0x80000000, 0xfffe7fff, 77}, spu.Uint4{1, 2, 3, 0x9e3779b9}
	for n := range 20 {
		integers(a, b, n)
		i, j := spu.Cast[spu.Int4](a), spu.Cast[spu.Int4](b)
		h, k := spu.Cast[spu.Short8](a), spu.Cast[spu.Short8](b)
		u, c := spu.Cast[spu.Ushort8](a), spu.Cast[spu.Char16](b)
		p, q := spu.Cast[spu.Uchar16](a), spu.Cast[spu.Uchar16](b)
		f, g := spu.Convtf(i, 20), spu.Convtf(b, 30)
		d, e := spu.Extend[spu.Double2](f), spu.Extend[spu.Double2](g)
		integers(i, j, n)
		integers(h, k, n)
		integers(u, spu.Sumb(p, q), n)
		anyType(p, q, n)
		anyType(c, c, n)
		anyType(f, g, n)
		anyType(d, e, n)
		anyType(spu.Cast[spu.Ullong2](a), spu.Cast[spu.Ullong2](b), n)
		note(spu.Add(f, g), spu.Sub(f, g), spu.Mul(f, g), spu.Madd(f, g, f), spu.Msub(f, g, f),
			spu.Nmsub(f, g, f), spu.Re(f), spu.Rsqrte(g))
		note(spu.Add(d, e), spu.Sub(d, e), spu.Mul(d, e), spu.Madd(d, e, d), spu.Msub(d, e, d),
			spu.Nmsub(d, e, d), spu.Nmadd(d, e, d))
		note(spu.Madd(h, k, i), spu.Mulo[spu.Int4](h, k), spu.Mule[spu.Int4](h, k),
			spu.Mhhadd(h, k, j), spu.Mulh(h, k), spu.Mulsr(h, k))
		note(spu.Genc(a, b), spu.Gencx(a, b, a), spu.Addx(a, b, b), spu.Genb(a, b),
			spu.Genbx(a, b, a), spu.Subx(a, b, a), spu.Orx(a))
		note(spu.Absd(p, q), spu.Avg(p, q), spu.Cntb(c), spu.Cmpgt(p, q), spu.Maskb(n*999), spu.SiAndbi(p, 15))
		note(spu.Convtu(g, 4), spu.Cmpabsgt(f, g), spu.Cntlz(a), spu.Maskw(n), spu.Cast[spu.Uint4](spu.Roundtf(d)))
		a, b = hash, spu.Xor(a, hash)
		println(hash[0], hash[1], hash[2], hash[3], c[n&15], h[5], d[1])
	}
	memory()
	println(hash[0], hash[1], hash[2], hash[3])
}
