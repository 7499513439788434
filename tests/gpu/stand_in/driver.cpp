// Stands in for NVIDIA's driver where there is no GPU, and for faults that a real one cannot be
// made to have. It runs the kernels' own source on the CPU, slowly. It cannot show that the PTX is
// right, or find every race.
//
//   STAND_IN_GPUS          How many GPUs there are. The default is 1.
//   STAND_IN_SHARED_BYTES  The most shared memory of a block.
//   STAND_IN_FAULT         What goes wrong on GPU 0: "miscounts", "runs-out-of-memory" or "breaks".
//   STAND_IN_SOUND_BATCHES How many batches it runs before that. The default is none.
//
// It says on standard error when it is started, and when a GPU has run a batch.

#include <cstring>
#include <mutex>
#include <string>
#include <utility>

#include "language.hpp"

#include "../../../src/solver/kernel/cuda/device/kernels.cu"

enum Result { SUCCESS = 0, OUT_OF_MEMORY = 2, NO_DEVICE = 100, ILLEGAL_ADDRESS = 700 };

// Each GPU's context is its place in this array.
static struct Gpu {
  unsigned batches;
} gpus[8];

static thread_local Gpu *current_gpu;
static std::mutex one_launch_at_a_time;

static unsigned setting(const char *name, unsigned usual) {
  const char *value = std::getenv(name);
  return value ? std::stoul(value) : usual;
}

static bool has_fault(const std::string &name) {
  const char *fault = std::getenv("STAND_IN_FAULT");
  return fault && name == fault && current_gpu == &gpus[0] &&
         current_gpu->batches >= setting("STAND_IN_SOUND_BATCHES", 0);
}

template <typename... Parameters, size_t... AT>
static void call(void (*kernel)(Parameters...), void **arguments, std::index_sequence<AT...>) {
  kernel(*static_cast<Parameters *>(arguments[AT])...);
}

template <typename... Parameters>
static void call(void (*kernel)(Parameters...), void **arguments) {
  call(kernel, arguments, std::index_sequence_for<Parameters...>());
}

struct Function {
  const char *name;
  void (*run)(void **arguments);
};

static const Function FUNCTIONS[] = {
    {"list_placements", [](void **arguments) { call(list_placements, arguments); }},
    {"fill_tables", [](void **arguments) { call(fill_tables, arguments); }},
    {"add_products", [](void **arguments) { call(add_products, arguments); }},
};

// Gives `value` to the caller.
template <typename T, typename Value> static Result give(T *place, Value value) {
  *place = value;
  return SUCCESS;
}

extern "C" {

Result cuInit(unsigned) {
  static std::once_flag started;
  std::call_once(started, [] { std::fputs("stand-in: started\n", stderr); });
  return setting("STAND_IN_GPUS", 1) > 0 ? SUCCESS : NO_DEVICE;
}

Result cuGetErrorString(Result, const char **words) { return give(words, "a stand-in's fault"); }

Result cuDeviceGetCount(int *count) { return give(count, setting("STAND_IN_GPUS", 1)); }

Result cuDeviceGet(int *device, int number) { return give(device, number); }

Result cuDeviceGetName(char *name, int size, int) {
  std::snprintf(name, size, "stand-in");
  return SUCCESS;
}

Result cuDeviceGetAttribute(int *value, int attribute, int) {
  constexpr int MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97;
  unsigned shared = setting("STAND_IN_SHARED_BYTES", MOST_SHARED_BYTES);
  return give(value, attribute == MAX_SHARED_MEMORY_PER_BLOCK_OPTIN ? shared : 0);
}

Result cuDevicePrimaryCtxRetain(Gpu **context, int device) { return give(context, &gpus[device]); }

Result cuCtxGetCurrent(Gpu **context) { return give(context, current_gpu); }

Result cuCtxSetCurrent(Gpu *context) { return give(&current_gpu, context); }

Result cuModuleGetFunction(const Function **function, void *, const char *name) {
  auto is_named = [&](const Function &other) { return std::strcmp(other.name, name) == 0; };
  return give(function, std::find_if(std::begin(FUNCTIONS), std::end(FUNCTIONS), is_named));
}

Result cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, void *, int block_threads,
                                                            size_t bytes, unsigned) {
  return give(blocks, min<size_t>(threads::MOST / block_threads, MOST_SHARED_BYTES / bytes));
}

Result cuMemAlloc_v2(void **memory, size_t bytes) {
  if (has_fault("runs-out-of-memory")) {
    return OUT_OF_MEMORY;
  }
  // Nothing may rest on new memory being 0.
  return give(memory, std::memset(std::malloc(bytes), 0xa5, bytes));
}

Result cuMemFree_v2(void *memory) {
  std::free(memory);
  return SUCCESS;
}

Result cuMemsetD8Async(void *memory, unsigned char byte, size_t bytes, void *) {
  std::memset(memory, byte, bytes);
  return SUCCESS;
}

Result cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes, void *) {
  std::memcpy(to, from, bytes);
  return SUCCESS;
}

Result cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t bytes, void *) {
  std::memcpy(to, from, bytes);
  std::lock_guard<std::mutex> lock(one_launch_at_a_time);
  if (has_fault("miscounts")) {
    static_cast<WideSum *>(to)[bytes / sizeof(WideSum) - 1].low += 8;
  }
  current_gpu->batches++;
  std::fprintf(stderr, "stand-in: GPU %d ran a batch\n", int(current_gpu - gpus));
  return SUCCESS;
}

Result cuLaunchKernel(const Function *function, unsigned grid_x, unsigned grid_y, unsigned,
                      unsigned block_threads, unsigned, unsigned, unsigned bytes, void *,
                      void **arguments, void **) {
  std::lock_guard<std::mutex> lock(one_launch_at_a_time);
  if (has_fault("breaks")) {
    return ILLEGAL_ADDRESS;
  }
  gridDim = {grid_x, grid_y};
  blockDim = {block_threads, 1};
  shared_bytes = bytes;
  threads::kernel = [&] { function->run(arguments); };
  for (blockIdx.y = 0; blockIdx.y < grid_y; blockIdx.y++) {
    for (blockIdx.x = 0; blockIdx.x < grid_x; blockIdx.x++) {
      std::memset(shared_memory, 0xa5, bytes);
      threads::run_block();
    }
  }
  return SUCCESS;
}

// Every call does its work at once, so these have nothing to do.
Result cuModuleLoadData(void **module, const void *) { return give(module, nullptr); }
Result cuStreamCreate(void **stream, unsigned) { return give(stream, nullptr); }
Result cuEventCreate(void **event, unsigned) { return give(event, nullptr); }
Result cuDevicePrimaryCtxRelease_v2(int) { return SUCCESS; }
Result cuModuleUnload(void *) { return SUCCESS; }
Result cuFuncSetAttribute(void *, int, int) { return SUCCESS; }
Result cuStreamSynchronize(void *) { return SUCCESS; }
Result cuEventRecord(void *, void *) { return SUCCESS; }
Result cuEventSynchronize(void *) { return SUCCESS; }
Result cuEventDestroy_v2(void *) { return SUCCESS; }

} // extern "C"
