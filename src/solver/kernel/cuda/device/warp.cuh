// What the 32 lanes of a warp do together, and the shared memory of their block.

#pragma once

#include "batch.cuh"

constexpr u32 LANES = 32;
constexpr u32 ALL_LANES = 0xffffffff;

extern __shared__ uint4 shared_memory[];

// A byte of shared memory. Unlike a pointer it takes one register.
using Address = u32;

__device__ inline Address address_of(const void *shared) {
  return __cvta_generic_to_shared(shared);
}

template <typename T> __device__ inline T &shared_at(Address address) {
  return *static_cast<T *>(__cvta_shared_to_generic(address));
}

// Hides where a value came from. Otherwise the compiler rewrites some of the innermost steps into
// forms that take more instructions.
__device__ inline u32 opaque(u32 value) {
  asm volatile("" : "+r"(value));
  return value;
}

// Truth tables: a & b & c, and a & ~b & c.
constexpr u32 ALL_THREE = 0x80;
constexpr u32 FIRST_AND_THIRD_ONLY = 0x20;

// Any bitwise function of three words is one instruction, but the compiler would often spend two.
template <u32 TRUTH_TABLE> __device__ inline u32 logic(u32 a, u32 b, u32 c) {
#ifdef __CUDA_ARCH__
  u32 result;
  asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(result) : "r"(a), "r"(b), "r"(c), "n"(TRUTH_TABLE));
  return result;
#else
  return a & (TRUTH_TABLE == ALL_THREE ? b : ~b) & c;
#endif
}

__device__ inline u32 lowest_bit(u32 bits) { return bits & -bits; }

// The lanes for which something holds.
struct Ballot {
  u32 lanes;

  __device__ static Ballot of(bool holds) { return {__ballot_sync(ALL_LANES, holds)}; }

  __device__ u32 size() const { return __popc(lanes); }

  // How many of them come before the calling lane.
  __device__ u32 lanes_before() const {
    return __popc(lanes & opaque((1u << threadIdx.x % LANES) - 1));
  }
};

// A stack in shared memory that belongs to one warp. All lanes call each function together.
template <typename T> struct WarpStack {
  Address bottom;
  Address top;

  __device__ explicit WarpStack(Address room) : bottom(room), top(room) {}

  __device__ u32 size() const { return (top - bottom) / u32(sizeof(T)); }

  __device__ bool has(u32 items) const { return top >= bottom + items * u32(sizeof(T)); }

  // Adds the item of each lane that has one, in the order of the lanes.
  __device__ void push(bool has_item, const T &item) {
    Ballot pushers = Ballot::of(has_item);
    // Other lanes may still be reading what was last dropped.
    __syncwarp();
    if (has_item) {
      shared_at<T>(top + pushers.lanes_before() * u32(sizeof(T))) = item;
    }
    __syncwarp();
    top += pushers.size() * u32(sizeof(T));
  }

  // Until the next push, `dropped` reads these items.
  __device__ void drop(u32 items) { top -= items * u32(sizeof(T)); }

  __device__ T dropped(u32 at) const { return shared_at<T>(top + at * u32(sizeof(T))); }
};
