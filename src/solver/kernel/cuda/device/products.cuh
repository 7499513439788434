// Multiplies the two colours' tables entry by entry, and adds up the products.

#pragma once

#include "warp.cuh"

// The number `high` × 2³² + `low`. The halves are added apart, so no carry is lost.
struct WideSum {
  u64 low;
  u64 high;
};

// 2 if the board stands for its transpose too, 1 if only for itself, and 0 if its transpose stands
// for it.
__device__ inline u32 transposed(Cell listed, Cell searched, u32 rank_of_rows) {
  u32 rank = min(listed.rank, searched.rank);
  return u32(rank >= rank_of_rows) + u32(rank > rank_of_rows);
}

__device__ inline u64 sum_over_warp(u64 value) {
  for (u32 distance = LANES / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(ALL_LANES, value, distance);
  }
  return value;
}

// A block adds up line y of the two tables of term x.
extern "C" __global__ void add_products(const Term *terms, const Cell *listed_cells,
                                        const Cell *searched_cells, u32 width,
                                        const u32 *heavy_counts, const u32 *light_counts,
                                        WideSum *sums) {
  Term term = terms[blockIdx.x];
  Cell listed = listed_cells[blockIdx.y];
  const u32 *heavy = heavy_counts + (u64(term.heavy) * gridDim.y + blockIdx.y) * width;
  const u32 *light = light_counts + (u64(term.light) * gridDim.y + blockIdx.y) * width;

  // A term has under 2²⁸ entries, and each adds under 2³⁵ to a half.
  WideSum sum = {0, 0};
#pragma unroll 4
  for (u32 at = threadIdx.x; at < width; at += blockDim.x) {
    Cell searched = searched_cells[at];
    u64 boards = listed.mirrored * searched.mirrored * transposed(listed, searched, term.rank);
    u64 product = u64(heavy[at]) * light[at];
    sum.low += boards * u32(product);
    sum.high += boards * (product >> 32);
  }

  sum = {sum_over_warp(sum.low), sum_over_warp(sum.high)};
  if (threadIdx.x % LANES == 0) {
    atomicAdd(&sums[blockIdx.x].low, sum.low);
    atomicAdd(&sums[blockIdx.x].high, sum.high);
  }
}
