//go:build mklrng

#include <cstdint>
#include <random>

static std::mt19937 twister;

extern "C" void twister_seed(uint32_t seed) { twister.seed(seed); }

extern "C" void twister_fill(int calls, uint32_t *out, long n) {
	while (calls--)
		for (long i = 0; i < n; i++)
			out[i] = twister();
}
