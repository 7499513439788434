// Counts the placements of endings, with every lane of a warp at work in every step.
//
// Backtracking would leave most lanes idle, since rows differ in their numbers of open squares. So
// each row of an ending has a level, in which a lane holds one ending and places one queen in a
// step:
//
//     stack ──▶ level 7 ──▶ stack ──▶ level 6 ──▶ ... ──▶ stack ──▶ level 2 ──▶ counters
//
// A lane that has used up its ending takes another from its level's stack. A level steps only when
// that stack has one for each such lane, so a stack never holds 64. Draining does the steps that
// are left.

#pragma once

#include "endings.cuh"

enum class Stepping { WHEN_FULL, DRAINING };

// The endings that wait for a level, and the one that this lane holds.
template <int ROWS> struct Supply {
  static constexpr u32 BYTES = 2 * LANES * sizeof(Ending<ROWS>);

  WarpStack<Ending<ROWS>> waiting;
  Ending<ROWS> held = {};
  // The squares of its first row that are still to be tried.
  u32 choices = 0;
  Ballot idle = {ALL_LANES};
  u32 idle_lanes = LANES;

  __device__ explicit Supply(Address room) : waiting(room) {}

  template <Stepping STEPPING> __device__ bool allows_step() const {
    return STEPPING == Stepping::WHEN_FULL ? waiting.has(idle_lanes)
                                           : waiting.has(1) || idle_lanes < LANES;
  }

  template <Stepping STEPPING> __device__ void refill(bool is_idle) {
    u32 endings = STEPPING == Stepping::WHEN_FULL ? idle_lanes : min(idle_lanes, waiting.size());
    waiting.drop(endings);
    if (is_idle && (STEPPING == Stepping::WHEN_FULL || idle.lanes_before() < endings)) {
      held = waiting.dropped(idle.lanes_before());
      choices = held.open(ROWS);
    }
  }

  __device__ void note_idle(bool is_idle) {
    idle = Ballot::of(is_idle);
    idle_lanes = idle.size();
  }
};

// The level for endings of so many rows, with all those after it.
template <int ROWS> struct Level {
  static constexpr u32 BYTES = Supply<ROWS>::BYTES + Level<ROWS - 1>::BYTES;

  Supply<ROWS> supply;
  Attacks<ROWS> attacks;
  Counters counters;
  Level<ROWS - 1> next;
  u32 steps = 0;

  __device__ Level(Address room, const Class &searched, Counters counts)
      : supply(room), attacks(searched), counters(counts),
        next(room + Supply<ROWS>::BYTES, searched, counts) {}

  __device__ void take(bool has_ending, const Ending<ROWS> &ending) {
    supply.waiting.push(has_ending & ending.has_square_in_every_row(), ending);
    run<Stepping::WHEN_FULL>();
  }

  __device__ void drain() {
    run<Stepping::DRAINING>();
    next.drain();
  }

  template <Stepping STEPPING> __device__ void run() {
    while (supply.template allows_step<STEPPING>()) {
      supply.template refill<STEPPING>(supply.choices == 0);
      u32 queen = lowest_bit(supply.choices);
      supply.choices ^= queen;
      supply.note_idle(supply.choices == 0);
      next.take(STEPPING == Stepping::WHEN_FULL || queen != 0,
                attacks.place(queen, supply.held, counters));
      steps++;
    }
  }

  // No counter has gained more than this here. A step of level 5 makes an ending of four rows in
  // each lane, and that has at most 24 placements on the same columns.
  __device__ u64 most_added() const {
    if constexpr (ROWS == 5) {
      return u64(steps) * LANES * 24;
    } else {
      return next.most_added();
    }
  }
};

// The last two rows. A step places a queen in the one, and counts some squares of the other.
template <> struct Level<2> {
  static constexpr u32 BYTES = Supply<2>::BYTES;
  // Few queens leave more open. Those that do take another step.
  static constexpr int SQUARES_PER_STEP = 3;

  Supply<2> supply;
  Attacks<2> attacks;
  Counters counters;
  // The squares that the latest queen leaves to be counted, and the offset of the columns so far.
  u32 last_choices = 0;
  u32 offset = 0;

  __device__ Level(Address room, const Class &searched, Counters counts)
      : supply(room), attacks(searched), counters(counts) {}

  __device__ void take(bool has_ending, Ending<2> ending) {
    bool is_wanted = has_ending & ending.has_square_in_every_row();
    // Two rows can be filled in either order, and the one with fewer squares takes fewer steps.
    u32 both = ending.words[0];
    bool last_has_fewer = 2 * __popc(both * opaque(1 << 16)) < __popc(both);
    ending.words[0] = opaque(last_has_fewer ? __byte_perm(both, 0, 0x1032) : both);
    supply.waiting.push(is_wanted, ending);
    run<Stepping::WHEN_FULL>();
  }

  __device__ void drain() { run<Stepping::DRAINING>(); }

  __device__ bool is_idle() const { return (supply.choices | last_choices) == 0; }

  template <Stepping STEPPING> __device__ void run() {
    while (supply.allows_step<STEPPING>()) {
      supply.refill<STEPPING>(is_idle());
      u32 queen = lowest_bit(supply.choices);
      u32 open =
          logic<FIRST_AND_THIRD_ONLY>(supply.held.words[0], attacks.on_low_half(queen, 1), 0xffff);
      u32 offset_with_queen = opaque(counters.with_column(supply.held.words[1], queen));
      if (last_choices == 0 && (STEPPING == Stepping::WHEN_FULL || queen != 0)) {
        supply.choices ^= queen;
        last_choices = open;
        offset = offset_with_queen;
      }
#pragma unroll
      for (int square = 0; square < SQUARES_PER_STEP; square++) {
        counters.count_first(offset, last_choices);
      }
      supply.note_idle(is_idle());
    }
  }
};
