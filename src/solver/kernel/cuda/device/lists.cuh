// Lists the placements of a class on given columns. Many tables share each list, so this is plain
// backtracking.

#pragma once

#include "node.cuh"

// The set of the column at `index` among `columns`.
__device__ inline u32 nth_column(u32 columns, u32 index) {
  for (; index > 0; index--) {
    columns &= columns - 1;
  }
  return lowest_bit(columns);
}

// Visits the placements whose first queen is in `first`, and whose second is in `second`.
template <typename Visit>
__device__ void backtrack(const Class &listed, u32 columns, u32 first, u32 second, Visit visit) {
  Node stack[MAX_ROWS];
  u32 height = 0;
  Node node = Node{{0, 0}, columns << 16, listed.size}.opened(listed, first);
  while (node.choices() != 0 || height > 0) {
    if (node.choices() == 0) {
      node = stack[--height];
    }
    Node child = node.take_choice(listed);
    if (child.rows_left == 0) {
      visit(child.taken);
      continue;
    }
    child = child.opened(listed, node.rows_left == listed.size ? second : columns);
    if (child.choices() != 0) {
      if (node.choices() != 0) {
        stack[height++] = node;
      }
      node = child;
    }
  }
}

// Visits this thread's share of the placements. Threads differ in the columns of the first two
// queens.
template <typename Visit>
__device__ void for_own_placements(const Class &listed, u32 columns, Visit visit) {
  if (listed.size == 0 && threadIdx.x == 0) {
    visit(Diagonals{0, 0});
  }
  for (u32 pair = threadIdx.x; pair < listed.size * listed.size; pair += blockDim.x) {
    u32 first = nth_column(columns, pair % listed.size);
    u32 second = nth_column(columns, pair / listed.size);
    backtrack(listed, columns, first, second, visit);
  }
}

// A block makes the list of class x on source y. It counts the placements, takes room for them, and
// finds them again. A list that has no room is left empty.
extern "C" __global__ void list_placements(const Class *classes, const Source *sources, List *lists,
                                           Diagonals *placements, u32 room, Status *status) {
  List &list = shared_at<List>(address_of(shared_memory));
  const Class &listed = classes[blockIdx.x];
  u32 columns = sources[blockIdx.y].columns;
  if (threadIdx.x == 0) {
    list.length = 0;
  }
  __syncthreads();

  u32 found = 0;
  for_own_placements(listed, columns, [&](Diagonals) { found++; });
  u32 at = atomicAdd(&list.length, found);
  __syncthreads();

  if (threadIdx.x == 0) {
    u64 start = atomicAdd(&status->placements, u64(list.length));
    list = start + list.length <= room ? List{u32(start), list.length} : List{0, 0};
    lists[blockIdx.x * gridDim.y + blockIdx.y] = list;
  }
  __syncthreads();

  if (list.length > 0) {
    at += list.start;
    for_own_placements(listed, columns, [&](Diagonals placement) { placements[at++] = placement; });
  }
}
