// What a GPU runs for a batch of a count by colours. docs/gpu.md explains the method.
//
//   list_placements   For each colour, lists the placements of one class on each of some cells.
//   fill_tables       Goes on from those with the other class, and counts by its cell.
//   add_products      Multiplies the heavy colour's tables by the light colour's.
//
// scripts/generate-ptx compiles this into kernels.ptx, which the program carries.

#include "lists.cuh"
#include "products.cuh"
#include "tables.cuh"
