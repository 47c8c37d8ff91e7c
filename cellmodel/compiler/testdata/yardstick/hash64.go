package main

func main() {
	s, h := uint64(88172645463325252), uint64(14695981039346656037)
	for i := range 4000 {
		s ^= s << 13
		s ^= s >> 7
		s ^= s << 17
		h = (h^s>>(i&63))*1099511628211 + s
	}
	println(uint32(h ^ h>>32))
}
