// Fills a colour's tables. It goes on from each listed placement with the searched class, on all of
// its columns at once, and counts the whole placements by the columns that they use.

#pragma once

#include "levels.cuh"

// So many of the last rows go through levels, which place a queen about four times as fast as
// `search` does. More levels would not fit in the registers that a block of 32 warps has.
constexpr int ENDING_ROWS = 7;

// Shared memory begins with this. The counters follow, and then the stacks of each warp.
// ../shape.rs adds up their sizes.
struct alignas(16) BlockState {
  Class searched;
  // How much of the list the warps have taken.
  u32 placements_taken;
};

static_assert(sizeof(BlockState) == 80 && Level<ENDING_ROWS>::BYTES == 4608, "as in ../shape.rs");

// Deals a list out to the warps of a block.
struct Dealer {
  const Diagonals *placements;
  u32 length;
  u32 *taken;
  bool has_more = true;

  // Gives placements to lanes from `first_lane` on. True if this lane has got one.
  __device__ bool deal(u32 first_lane, Diagonals &placement) {
    // A short list goes in small portions, so that the warps finish together.
    u32 portion = min(max(length / (blockDim.x / 8), 4u), LANES - first_lane);
    u32 lane = threadIdx.x % LANES;
    u32 start = __shfl_sync(ALL_LANES, lane == 0 ? atomicAdd(taken, portion) : 0, 0);
    has_more = start + portion < length;
    u32 at = start + lane - first_lane;
    bool has_got = lane >= first_lane && at < min(start + portion, length);
    if (has_got) {
      placement = placements[at];
    }
    return has_got;
  }
};

// Places the rows before the ending, and hands the endings to `levels`. `in_registers` is a copy of
// `searched` of which only fixed rows are read.
//
// A step takes the top nodes off the stack, puts back those with more choices, and puts their
// children above them. A child lies at most 32 places above its parent, and listed placements come
// in only on a stack of fewer than 32. So the stack needs 32 places for each row before the ending,
// and 32 more.
__device__ inline void search(Dealer dealer, const Class &searched, const Class &in_registers,
                              WarpStack<Node> stack, Level<ENDING_ROWS> &levels) {
  u32 lane = threadIdx.x % LANES;
  while (dealer.has_more || stack.has(1)) {
    u32 parents = min(stack.size(), LANES);
    stack.drop(parents);
    Node parent = {{0, 0}, 0, 1};
    if (lane < parents) {
      parent = stack.dropped(lane);
    }
    Node child = parent.take_choice(searched);
    bool has_child = lane < parents;
    if (dealer.has_more && parents < LANES && dealer.deal(parents, child.taken)) {
      child = {child.taken, 0xffff0000, in_registers.size};
      has_child = true;
    }

    bool is_ending = child.rows_left <= ENDING_ROWS;
    if (in_registers.size > ENDING_ROWS) {
      Node opened = has_child && !is_ending ? child.opened(searched) : child;
      stack.push(parent.choices() != 0, parent);
      stack.push(opened.choices() != 0, opened);
    }
    levels.take(has_child && is_ending,
                Ending<ENDING_ROWS>::of(child, in_registers, levels.counters));
  }
  levels.drain();
}

// A block fills the line of table x for source y, and that for the source's image.
//
// `cells` has the searched class's columns for each entry of a line: in the low half as they are,
// and in the high half reversed. A table has `height` lines.
extern "C" __global__ void __launch_bounds__(1024)
    fill_tables(const Table *tables, const Source *sources, const List *lists,
                const Diagonals *placements, const u32 *cells, u32 width, u32 height,
                u32 counted_columns, u32 counter_bytes, u32 warp_bytes, u32 most_count, u32 *counts,
                Status *status) {
  const Table &table = tables[blockIdx.x];
  Source source = sources[blockIdx.y];
  List list = lists[table.listed_class * gridDim.y + blockIdx.y];

  BlockState &block = shared_at<BlockState>(address_of(shared_memory));
  Counters counters = {opaque(address_of(&block + 1)), counted_columns};
  if (threadIdx.x == 0) {
    block.searched.size = table.searched.size;
    block.placements_taken = 0;
  }
  if (threadIdx.x < MAX_ROWS) {
    block.searched.rows[threadIdx.x] = table.searched.rows[threadIdx.x];
  }
  for (u32 at = 16 * threadIdx.x; at < counter_bytes; at += 16 * blockDim.x) {
    shared_at<uint4>(counters.start + at) = {0, 0, 0, 0};
  }
  __syncthreads();

  // The shuffle shows the compiler that all lanes have the same number.
  u32 warp = __shfl_sync(ALL_LANES, threadIdx.x / LANES, 0);
  Address room = counters.start + counter_bytes + warp * warp_bytes;
  Class in_registers = table.searched;
  Level<ENDING_ROWS> levels(room, in_registers, counters);
  Dealer dealer = {placements + list.start, list.length, &block.placements_taken};
  search(dealer, block.searched, in_registers, WarpStack<Node>(room + levels.BYTES), levels);
  if (levels.most_added() * (blockDim.x / LANES) > most_count) {
    atomicAdd(&status->may_have_overflowed, 1ull);
  }
  __syncthreads();

  u32 *lines = counts + u64(blockIdx.x) * height * width;
  for (u32 at = threadIdx.x; at < width; at += blockDim.x) {
    lines[source.place * width + at] = counters.count_of(cells[at]);
    if (source.image_place != NO_PLACE) {
      lines[source.image_place * width + at] = counters.count_of(cells[at] >> 16);
    }
  }
}
