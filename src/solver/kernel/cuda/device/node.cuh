// A class in the midst of being placed.

#pragma once

#include "warp.cuh"

struct alignas(16) Node {
  Diagonals taken;
  // The free columns in the high half. In the low half, the next row's that are still to be tried.
  u32 columns;
  u32 rows_left;

  __device__ u32 free_columns() const { return columns >> 16; }

  __device__ u32 choices() const { return columns & 0xffff; }

  // Gives it the open squares of its next row to choose from.
  __device__ Node opened(const Class &rows, u32 allowed = 0xffff) const {
    return {taken, columns | rows.next(rows_left).open(free_columns() & allowed, taken), rows_left};
  }

  // Uses up its first choice, and gives the node with a queen there. That one has no choices yet.
  __device__ Node take_choice(const Class &rows) {
    u32 queen = lowest_bit(choices());
    columns ^= queen;
    return {rows.next(rows_left).with_queen(queen, taken), (free_columns() ^ queen) << 16,
            rows_left - 1};
  }
};
