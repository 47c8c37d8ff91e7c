package main

type particle struct {
	x, y, vx, vy float32
	bounces      int32
}

var all [200]particle

func (p *particle) step() {
	p.vy -= 0.25
	p.x += p.vx
	p.y += p.vy
	if p.y < 0 {
		p.y, p.vy = -p.y, -p.vy
		p.bounces++
	}
	if p.x > 500 || p.x < 0 {
		p.vx = -p.vx
	}
}

func main() {
	for i := range all {
		all[i] = particle{x: float32(i), y: float32(i & 31), vx: float32(i&15 - 7)}
	}
	for range 25 {
		for i := range all {
			all[i].step()
		}
	}
	h := uint32(0)
	for i := range all {
		h = h*7 + uint32(all[i].bounces+int32(all[i].x))
	}
	println(h)
}
