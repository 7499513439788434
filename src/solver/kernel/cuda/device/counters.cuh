// A block's counts of placements, by the set of columns that the searched class uses.

#pragma once

#include "warp.cuh"

// Every counted set has the same size, so the bit of the last column follows from the others, and
// is left out of the index. That halves the memory. One more counter comes first, and takes the
// adds of lanes that have nothing to count.
struct Counters {
  Address start;
  // All columns before the last.
  u32 counted_columns;

  __device__ u32 last_column() const { return counted_columns + 1; }

  // In bytes from the start.
  __device__ u32 offset_of(u32 columns) const { return with_column(4, columns); }

  __device__ u32 with_column(u32 offset, u32 column) const {
    return offset + 4 * (column & counted_columns);
  }

  __device__ u32 count_of(u32 columns) const { return shared_at<u32>(start + offset_of(columns)); }

  // If there are `choices`, takes the first, and counts the set at `offset` with that column.
  __device__ void count_first(u32 offset, u32 &choices) const {
    // This is 0 if there is no choice, and otherwise greater than any offset.
    u32 negated = opaque(-choices);
    u32 column = logic<ALL_THREE>(choices, negated, counted_columns);
    atomicAdd(&shared_at<u32>(start + min(offset + 4 * column, negated)), 1u);
    choices = logic<FIRST_AND_THIRD_ONLY>(choices, negated, 0xffff);
  }
};
