// Runs the threads of a block in turn on one thread of the CPU. Each goes on until it must wait for
// others, so a missing barrier shows as a wrong result.

#pragma once

#include <csetjmp>
#include <functional>
#include <ucontext.h>

struct Dimensions {
  unsigned x;
  unsigned y;
};

static Dimensions threadIdx, blockIdx, blockDim, gridDim;

namespace threads {

constexpr unsigned MOST = 1024;

struct Thread {
  enum { NEW, WAITING, DONE } state;
  // Jumps are far quicker than swapcontext, which calls the system.
  jmp_buf place;
  char stack[32768];
};

static Thread all[MOST];
static jmp_buf scheduler;
static std::function<void()> kernel;

inline void give_way() {
  if (_setjmp(all[threadIdx.x].place) == 0) {
    _longjmp(scheduler, 1);
  }
}

struct Barrier {
  unsigned arrived;
  unsigned round;

  void wait_for(unsigned threads) {
    unsigned own_round = round;
    if (++arrived == threads) {
      arrived = 0;
      round++;
    }
    while (round == own_round) {
      give_way();
    }
  }
};

inline void run_to_end() {
  kernel();
  all[threadIdx.x].state = Thread::DONE;
  _longjmp(scheduler, 1);
}

inline void take_turn(Thread &thread) {
  if (_setjmp(scheduler) != 0) {
    return;
  }
  if (thread.state == Thread::WAITING) {
    _longjmp(thread.place, 1);
  }
  thread.state = Thread::WAITING;
  ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_sp = thread.stack;
  context.uc_stack.ss_size = sizeof thread.stack;
  makecontext(&context, run_to_end, 0);
  setcontext(&context);
}

// Runs `kernel` as the block at `blockIdx`.
inline void run_block() {
  for (unsigned thread = 0; thread < blockDim.x; thread++) {
    all[thread].state = Thread::NEW;
  }
  for (bool is_running = true; is_running;) {
    is_running = false;
    for (threadIdx.x = 0; threadIdx.x < blockDim.x; threadIdx.x++) {
      if (all[threadIdx.x].state != Thread::DONE) {
        take_turn(all[threadIdx.x]);
        is_running = true;
      }
    }
  }
}

} // namespace threads
