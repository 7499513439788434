// What CUDA C++ adds to C++, as far as the kernels use it.

#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "threads.hpp"

#define __device__
#define __global__
#define __shared__
#define __launch_bounds__(threads)

using std::max;
using std::min;

struct alignas(16) uint4 {
  unsigned x, y, z, w;
};

constexpr unsigned MOST_SHARED_BYTES = 227 << 10;

uint4 shared_memory[MOST_SHARED_BYTES / sizeof(uint4)];
// How much of it the running block has asked for.
static unsigned shared_bytes;

inline unsigned __cvta_generic_to_shared(const void *pointer) {
  return static_cast<const char *>(pointer) - reinterpret_cast<const char *>(shared_memory);
}

inline void *__cvta_shared_to_generic(unsigned address) {
  if (address >= shared_bytes) {
    std::fprintf(stderr, "stand-in: address %u is past %u shared bytes\n", address, shared_bytes);
    std::abort();
  }
  return reinterpret_cast<char *>(shared_memory) + address;
}

inline unsigned __popc(unsigned bits) { return __builtin_popcount(bits); }

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
  return (uint64_t(high) << 32 | low) << by % 32 >> 32;
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
  return (uint64_t(high) << 32 | low) >> by % 32;
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned choice) {
  unsigned result = 0;
  for (unsigned byte = 0; byte < 4; byte++) {
    uint8_t chosen = (uint64_t(high) << 32 | low) >> 8 * (choice >> 4 * byte & 7);
    result |= unsigned(chosen) << 8 * byte;
  }
  return result;
}

template <typename T> T atomicAdd(T *sum, T more) {
  T before = *sum;
  *sum += more;
  return before;
}

// The `value` of each lane of the calling warp, once all have called.
inline const uint64_t *values_of_warp(uint64_t value) {
  static struct {
    threads::Barrier barrier;
    // A lane may begin the next round while others still read this one.
    uint64_t values[2][32];
  } warps[threads::MOST / 32];
  auto &warp = warps[threadIdx.x / 32];
  uint64_t *values = warp.values[warp.barrier.round % 2];
  values[threadIdx.x % 32] = value;
  warp.barrier.wait_for(32);
  return values;
}

inline unsigned __ballot_sync(unsigned, bool holds) {
  const uint64_t *values = values_of_warp(holds);
  unsigned lanes = 0;
  for (unsigned lane = 0; lane < 32; lane++) {
    lanes |= values[lane] << lane;
  }
  return lanes;
}

template <typename T> T __shfl_sync(unsigned, T value, unsigned lane) {
  return values_of_warp(value)[lane];
}

template <typename T> T __shfl_xor_sync(unsigned, T value, unsigned flips) {
  return values_of_warp(value)[threadIdx.x % 32 ^ flips];
}

inline void __syncwarp() { values_of_warp(0); }

inline void __syncthreads() {
  static threads::Barrier barrier;
  barrier.wait_for(blockDim.x);
}
