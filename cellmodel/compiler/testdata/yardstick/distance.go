package main

var (
	a, b [100]byte
	rows [2][101]int32
)

func main() {
	above, row := rows[0][:], rows[1][:]
	for i := range a {
		a[i], b[i] = byte(i*i>>3&3), byte(i*5>>2&3)
	}
	for j := range above {
		above[j] = int32(j)
	}
	for i := 1; i <= len(a); i++ {
		row[0] = int32(i)
		for j := 1; j <= len(b); j++ {
			d := above[j-1]
			if a[i-1] != b[j-1] {
				d++
			}
			row[j] = min(d, above[j]+1, row[j-1]+1)
		}
		above, row = row, above
	}
	println(above[100])
}
