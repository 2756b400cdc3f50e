// One device thread: the interpreter.
#pragma once

#include <vector_types.h>

#include <cstddef>
#include <vector>

#include "cuda/emulator/device/memory.hpp"
#include "cuda/emulator/ptx/program.hpp"

namespace emulator {

/// Thrown by the instruction `trap`. That is no Fault: the program learns of it, as on a GPU.
struct Trap {};

class Thread {
 public:
  /// `variables` has the launch's parameters and shared memory, and null for local memory.
  Thread(const Program& program, std::vector<Region*> variables, Memory& memory, Clock& clock);

  /// Sets x, y and z of a special register, such as `block_index`.
  void set(Slot special, uint3 value);
  /// Goes back to the kernel's start, as a new thread.
  void restart();
  /// Runs to the end, or to a barrier. Says whether it has ended.
  bool run();

 private:
  struct Return {
    const Call* call;
    const Instruction* to;
  };

  bool interpret(const Instruction*& instruction);
  Bits initialised(Slot slot, const char* use) const;
  Region& region_for(const Instruction& instruction, std::uint64_t& address);
  void load(const Instruction& instruction);
  void store(const Instruction& instruction);
  void atomic(const Instruction& instruction);
  void pack(const Instruction& instruction);
  void unpack(const Instruction& instruction);
  const Instruction* call(const Instruction& instruction);
  void print(const Call& call);
  const Instruction* leave();
  void pass(const std::vector<std::size_t>& from, const std::vector<std::size_t>& to);

  const Program* program_;
  Memory* memory_;
  Clock* clock_;
  std::vector<Register> registers_;
  std::vector<Region> locals_;
  std::vector<Region*> variables_;
  std::vector<Return> returns_;
  const Instruction* next_ = nullptr;
  /// Until the first start, whatever is loaded stays valid for all threads.
  Tick started_ = forever;
  Bits carry_ = 0;
};

}  // namespace emulator
