package main

var column [9]int

func safe(row, c int) bool {
	for r := range row {
		if d := column[r] - c; d == 0 || d == row-r || d == r-row {
			return false
		}
	}
	return true
}

func place(row, n int) (count uint32) {
	if row == n {
		return 1
	}
	for c := range n {
		if safe(row, c) {
			column[row] = c
			count += place(row+1, n)
		}
	}
	return count
}

func main() { println(place(0, 7)) }
