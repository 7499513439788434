// A block's counts of placements, by the set of columns that the searched class uses.

#pragma once

#include "warp.cuh"

// All those sets have one size, so the other columns tell whether the last is in a set. Leaving it
// out halves the memory. One more counter comes first, and takes the adds of lanes that have
// nothing.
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
    atomicAdd(&shared_at<u32>(start + min(with_column(offset, choices & negated), negated)), 1u);
    choices = opaque(choices & ~negated);
  }
};
