package main

type reader struct {
	in        []byte
	at, count int
	bits      uint32
}

var (
	input   [4000]byte
	counts  = [8]int16{0, 0, 1, 2, 4, 4, 6, 4}
	symbols [21]int16
)

func (r *reader) bit() int {
	if r.count == 0 {
		r.bits = uint32(r.in[r.at])
		r.at++
		r.count = 8
	}
	b := int(r.bits & 1)
	r.bits >>= 1
	r.count--
	return b
}

func (r *reader) decode() int {
	code, first, index := 0, 0, 0
	for length := 1; length < 8; length++ {
		n := int(counts[length])
		code |= r.bit()
		if code-n < first {
			return int(symbols[index+code-first])
		}
		index += n
		first = (first + n) << 1
		code <<= 1
	}
	return -1
}

func main() {
	s, h := uint32(1), uint32(0)
	for i := range input {
		s = s*69069 + 1
		input[i] = byte(s >> 24)
	}
	for i := range symbols {
		symbols[i] = int16(i * 3)
	}
	r := reader{in: input[:]}
	for r.at < 2000 {
		h = h*5 + uint32(r.decode())
	}
	println(h)
}
