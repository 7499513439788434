// A batch in a GPU's memory. ../input.rs writes it from ../batch.rs, which says what the fields
// mean, and reverses the rows of each class.

#pragma once

using u32 = unsigned int;
using u64 = unsigned long long;

constexpr u32 MAX_ROWS = 16;
constexpr u32 NO_PLACE = 0xffffffff;

// The diagonals that some queens of one colour use, with a bit for each.
struct alignas(8) Diagonals {
  u32 sums;
  u32 differences;
};

// A set of columns has a bit for each column of the class's parity. Rotating it by the row's two
// shifts gives the diagonals of those squares.
struct Row {
  // The shift for sums, the shift for differences, and the open columns: 8, 8 and 16 bits.
  u32 packed;

  // Those of `columns` in which a queen may stand.
  __device__ u32 open(u32 columns, Diagonals taken) const {
    u32 sums = __funnelshift_r(taken.sums, taken.sums, packed);
    u32 differences = __funnelshift_r(taken.differences, taken.differences, packed >> 8);
    return (packed >> 16) & columns & ~(sums | differences);
  }

  // A queen is a set of one column.
  __device__ Diagonals with_queen(u32 queen, Diagonals taken) const {
    return {taken.sums | __funnelshift_l(queen, queen, packed),
            taken.differences | __funnelshift_l(queen, queen, packed >> 8)};
  }

  // How many columns of the class a diagonal crosses between this row and `other`.
  __device__ u32 distance(Row other) const {
    u32 forwards = (packed - other.packed) % 32;
    return min(forwards, 32 - forwards);
  }
};

struct Class {
  u32 size;
  // The row that gets its queen last comes first.
  Row rows[MAX_ROWS];

  // The row to fill when so many are left.
  __device__ Row next(u32 rows_left) const { return rows[rows_left - 1]; }
};

struct Source {
  u32 columns;
  u32 place;
  u32 image_place;
};

struct Table {
  u32 listed_class;
  Class searched;
};

struct Term {
  u32 heavy;
  u32 light;
  u32 rank;
};

struct Cell {
  u32 mirrored;
  u32 rank;
};

// Where the placements of one listed class on one source lie among all.
struct List {
  u32 start;
  u32 length;
};

// What the host must know before it trusts a colour's tables.
struct Status {
  // All that there are, even if they had no room.
  u64 placements;
  u64 may_have_overflowed;
};
