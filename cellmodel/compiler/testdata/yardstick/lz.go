package main

var (
	text     [6000]byte
	head     [1024]uint16
	previous [6000]uint16
)

func match(a, b []byte, most int) int {
	n := 0
	for n < most && a[n] == b[n] {
		n++
	}
	return n
}

func main() {
	s, total := uint32(7), uint32(0)
	for i := range text {
		s = s*69069 + 1
		if i > 40 && s>>29 != 0 {
			text[i] = text[i-37]
		} else {
			text[i] = byte('a' + s>>20&7)
		}
	}
	for i := 1; i < 5900; {
		h := (int(text[i])<<6 ^ int(text[i+1])<<3 ^ int(text[i+2])) & 1023
		best, at := 2, int(head[h])
		previous[i], head[h] = uint16(at), uint16(i)
		for chain := 8; at != 0 && chain > 0; chain-- {
			best = max(best, match(text[at:], text[i:], 64))
			at = int(previous[at])
		}
		total = total*3 + uint32(best)
		if best > 2 {
			i += best
		} else {
			i++
		}
	}
	println(total)
}
