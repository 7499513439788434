// The last rows of the searched class, as the squares that are still open in each.
//
// Two rows share a word, so that a queen closes squares in both at once:
//
//                 high half   low half
//     word 0      row 2       row 1          Rows are numbered from the one that is filled last.
//     word 1      row 3       used columns
//     word 2      row 5       row 4
//     word 3      row 7       row 6
//
// With two rows left, word 1 is the offset of the used columns' counter.
//
// A class with fewer rows than an ending begins with spare rows. A spare row's one open square is
// in the last column, which the counters leave out, and its queen attacks nothing.

#pragma once

#include "counters.cuh"
#include "node.cuh"

// Endings of two and of four words are aligned, so that each takes one load.
template <int ROWS> struct alignas(ROWS / 2 == 2 ? 4 : 4 * (ROWS / 2 + 1)) Ending {
  u32 words[ROWS / 2 + 1];

  __device__ static constexpr int word_of(int row) { return row <= 2 ? 0 : row / 2; }

  __device__ static constexpr bool is_high(int row) {
    return row == 2 || (row > 2 && row % 2 == 1);
  }

  __device__ u32 open(int row) const {
    return is_high(row) ? words[word_of(row)] >> 16 : words[word_of(row)] & 0xffff;
  }

  __device__ bool has_square_in_every_row() const {
    bool has = true;
#pragma unroll
    for (int row = 1; row <= ROWS; row++) {
      u32 word = words[word_of(row)];
      has &= is_high(row) ? word >= opaque(1 << 16) : word * opaque(1 << 16) != 0;
    }
    return has;
  }

  // `node` has no rows left but those of the ending.
  __device__ static Ending of(const Node &node, const Class &searched, Counters counters) {
    Ending ending = {};
    ending.words[1] = node.free_columns() ^ 0xffff;
#pragma unroll
    for (int row = 1; row <= ROWS; row++) {
      u32 open = searched.next(row).open(node.free_columns(), node.taken);
      u32 squares = u32(row) <= searched.size ? open : counters.last_column();
      ending.words[word_of(row)] |= is_high(row) ? squares << 16 : squares;
    }
    return ending;
  }
};

// What a queen in row ROWS of an ending does to the rows after it.
template <int ROWS> struct Attacks {
  // A queen times this has, in its high half, the three squares that it attacks in that row.
  u32 on_row[MAX_ROWS];

  __device__ explicit Attacks(const Class &searched) : on_row() {
#pragma unroll
    for (int row = 1; row < ROWS; row++) {
      u32 distance = searched.next(ROWS).distance(searched.next(row));
      u32 squares = 0x10000u | 0x10000u << distance | 0x10000u >> distance;
      on_row[row] = ROWS <= searched.size ? squares : 0;
    }
  }

  // The squares that `queen` attacks in two rows, as a word of an ending.
  __device__ u32 on_pair(u32 queen, int high_row, int low_row) const {
    return __byte_perm(queen * on_row[low_row], queen * on_row[high_row], 0x7632);
  }

  __device__ u32 on_low_half(u32 queen, int row) const { return queen * on_row[row] >> 16; }

  __device__ Ending<ROWS - 1> place(u32 queen, const Ending<ROWS> &ending,
                                    Counters counters) const {
    Ending<ROWS - 1> rest;
    rest.words[0] = ending.words[0] & ~on_pair(queen, 2, 1);
    if constexpr (ROWS == 3) {
      rest.words[1] = counters.offset_of(ending.words[1] | queen);
    } else {
      u32 attacked = queen * on_row[3] & 0xffff0000;
      rest.words[1] = (ending.words[1] & ~attacked) | queen;
    }
#pragma unroll
    for (int row = 4; row < ROWS; row += 2) {
      u32 attacked = row + 1 < ROWS ? on_pair(queen, row + 1, row) : on_low_half(queen, row);
      rest.words[row / 2] = ending.words[row / 2] & ~attacked;
    }
    return rest;
  }
};
