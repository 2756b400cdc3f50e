// nvcc copies padding, and computes with values that it may not need. So reading an uninitialised
// register or local byte is no fault yet: the result is marked. The fault comes when a marked value
// decides a branch, is an address, or leaves the thread.
#include "cuda/emulator/device/thread.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <utility>

#include "cuda/emulator/device/printf.hpp"
#include "cuda/emulator/fault.hpp"

namespace emulator {
namespace {

Bits element_at(const std::byte* from, const Opcode& opcode) {
  const auto read = [&]<class T>(T value) {
    std::memcpy(&value, from, sizeof value);
    return opcode.is_signed ? static_cast<Bits>(static_cast<std::make_signed_t<T>>(value)) : value;
  };
  switch (opcode.element_size) {
    case 8:
      return read(std::uint64_t{});
    case 4:
      return read(std::uint32_t{});
    case 2:
      return read(std::uint16_t{});
    default:
      return read(std::uint8_t{});
  }
}

/// Written out, since it runs for most instructions.
Tick earliest(Tick a, Tick b, Tick c, Tick d) {
  a = std::min(a, b);
  c = std::min(c, d);
  return std::min(a, c);
}

std::size_t access_size(const Opcode& opcode) {
  return std::size_t{opcode.element_size} * opcode.elements;
}

}  // namespace

Thread::Thread(const Program& program, std::vector<Region*> variables, Memory& memory, Clock& clock)
    : program_(&program),
      memory_(&memory),
      clock_(&clock),
      registers_(program.registers),
      variables_(std::move(variables)) {
  locals_.reserve(variables_.size());
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    if (variables_[i] != nullptr) continue;
    variables_[i] =
        &locals_.emplace_back(Space::local, address_of_variable(i), program.variables[i].size);
  }
  for (const Instruction& instruction : program.argument_loads) load(instruction);
}

void Thread::set(Slot special, uint3 value) {
  registers_[special].bits = value.x;
  registers_[special + 1].bits = value.y;
  registers_[special + 2].bits = value.z;
}

void Thread::restart() {
  next_ = program_->code.data();
  returns_.clear();
  started_ = clock_->now() + 1;
}

bool Thread::run() {
  clock_->next_thread();
  try {
    return interpret(next_);
  } catch (const Fault& fault) {
    const auto triple = [&](Slot x) {
      return text('(', registers_[x].bits, ", ", registers_[x + 1].bits, ", ",
                  registers_[x + 2].bits, ')');
    };
    fail(fault.message, "\n  at `",
         program_->lines[static_cast<std::size_t>(next_ - program_->code.data())],
         "`\n  in thread ", triple(thread_index), " of block ", triple(block_index), "\n  of ",
         program_->name);
  }
}

bool Thread::interpret(const Instruction*& current) {
  Register* const registers = registers_.data();
  const Tick started = started_;
  for (const Instruction* next = current;;) {
    const Instruction& instruction = *(current = next++);
    if (instruction.guard != 0 &&
        ((initialised(instruction.guard, "a condition") & 1) != 0) == instruction.guard_negated)
      continue;

    const Opcode& opcode = instruction.opcode;
    Register& result = registers[instruction.first];
    const Register &a = registers[instruction.others[0]], &b = registers[instruction.others[1]],
                   &c = registers[instruction.others[2]], &d = registers[instruction.others[3]];
    const auto valid_until = [&] {
      return earliest(started, a.valid_until, b.valid_until, c.valid_until);
    };
    switch (opcode.action) {
      case Action::compute:
        result = {opcode.formula(a.bits, b.bits, c.bits, d.bits), valid_until()};
        break;
      case Action::compute_modified:
        result = {apply_modified(opcode, a.bits, b.bits, c.bits), valid_until()};
        break;
      case Action::compute_with_carry:
        result = {opcode.formula(a.bits, b.bits, c.bits, opcode.reads_carry ? carry_ : 0),
                  valid_until()};
        if (opcode.writes_carry) carry_ = result.bits >> 32 & 1;
        break;
      case Action::merge:
        result = {opcode.formula(a.bits, b.bits, c.bits, d.bits),
                  std::min(started, std::max(a.valid_until, b.valid_until))};
        break;
      case Action::select: {
        const Register& chosen = (c.bits & 1) != 0 ? a : b;
        result = {chosen.bits, std::min({started, chosen.valid_until, c.valid_until})};
        break;
      }
      case Action::pack:
        pack(instruction);
        break;
      case Action::unpack:
        unpack(instruction);
        break;
      case Action::load:
        load(instruction);
        break;
      case Action::store:
        store(instruction);
        break;
      case Action::atomic:
        atomic(instruction);
        break;
      case Action::branch:
        next = &program_->code[instruction.immediate];
        break;
      case Action::call:
        next = call(instruction);
        break;
      case Action::leave:
        if (returns_.empty()) return true;
        next = leave();
        break;
      case Action::exit:
        return true;
      case Action::barrier:
        current = next;
        return false;
      case Action::trap:
        throw Trap{};
    }
  }
}

Bits Thread::initialised(Slot slot, const char* use) const {
  if (registers_[slot].valid_until < started_)
    fail(use, " depends on an uninitialised register or local variable");
  return registers_[slot].bits;
}

Region& Thread::region_for(const Instruction& instruction, std::uint64_t& address) {
  const Space space = instruction.opcode.space;
  address = initialised(instruction.first, "an address") + instruction.immediate;
  if (space == Space::shared) address = static_cast<std::uint32_t>(address);
  const std::size_t size = access_size(instruction.opcode);
  if ((address & (size - 1)) != 0) fail("misaligned access: ", size, " bytes at ", hex(address));

  Region* region = instruction.hint;
  const std::size_t variable = (address + variable_spacing / 4) / variable_spacing - 1;
  if (variable < variables_.size()) {
    region = variables_[variable];
  } else if (region == nullptr || !region->contains(address)) {
    region = &memory_->region_at(address);
    // Of the others, the Region outlasts its memory.
    if (memory_->origin_of(address) != Origin::registered) instruction.hint = region;
  }
  const bool is_argument = space == Space::parameter && region->space() == Space::local;
  if (space != Space::generic && space != region->space() && !is_argument)
    fail(hex(address), " is in ", name_of(region->space()), " memory, not ", name_of(space));
  return *region;
}

void Thread::load(const Instruction& instruction) {
  const Opcode& opcode = instruction.opcode;
  std::uint64_t address = 0;
  Region& region = region_for(instruction, address);
  const std::size_t size = opcode.element_size, total = access_size(opcode);
  const bool is_local = region.space() == Space::local;
  const bool is_parameter = region.space() == Space::parameter;
  const std::byte* from = is_local || is_parameter ? region.bytes(address, total)
                                                   : region.read(address, total, *clock_);
  Region::History* history = region.history(address, total);
  for (std::size_t i = 0; i < opcode.elements; ++i, from += size, history += size) {
    Tick valid_until = is_local ? never : started_;
    if (is_local) {
      for (std::size_t k = 0; k < size; ++k)
        valid_until = std::max<Tick>(valid_until, history[k].written);
    } else if (is_parameter && (instruction.used_elements >> i & 1) != 0) {
      for (std::size_t k = 0; k < size; ++k) history[k].read = started_;
    }
    registers_[instruction.others[i]] = {element_at(from, opcode), valid_until};
  }
}

void Thread::store(const Instruction& instruction) {
  const Opcode& opcode = instruction.opcode;
  std::uint64_t address = 0;
  Region& region = region_for(instruction, address);
  if (region.space() == Space::constant || region.space() == Space::parameter)
    fail("a write to ", name_of(region.space()), " memory at ", hex(address));
  const std::size_t size = opcode.element_size;
  for (std::size_t i = 0; i < opcode.elements; ++i, address += size) {
    const Register& value = registers_[instruction.others[i]];
    if (region.space() == Space::local) {
      const Tick written = std::min(value.valid_until, started_);
      std::fill_n(region.history(address, size), size,
                  Region::History{written & forever, false, never});
      std::memcpy(region.bytes(address, size), &value.bits, size);
    } else {
      initialised(instruction.others[i], "a stored value");
      std::memcpy(region.write(address, size, *clock_), &value.bits, size);
    }
  }
}

void Thread::atomic(const Instruction& instruction) {
  const Opcode& opcode = instruction.opcode;
  std::uint64_t address = 0;
  Region& region = region_for(instruction, address);
  if (region.space() != Space::global && region.space() != Space::shared)
    fail("an atomic on ", name_of(region.space()), " memory at ", hex(address));
  std::byte* const bytes = region.update_atomically(address, opcode.element_size, *clock_);
  const Bits old = element_at(bytes, opcode);
  const Bits value = opcode.formula(old, initialised(instruction.others[1], "an atomic"), 0, 0);
  std::memcpy(bytes, &value, opcode.element_size);
  registers_[instruction.others[0]] = {old, started_};
}

void Thread::pack(const Instruction& instruction) {
  const unsigned width = 8U * instruction.opcode.element_size;
  Register whole;
  for (unsigned i = 0; i < instruction.opcode.elements; ++i) {
    const Register& part = registers_[instruction.others[i]];
    whole.bits |= (part.bits & ((Bits{1} << width) - 1)) << i * width;
    whole.valid_until = std::max(whole.valid_until, std::min(part.valid_until, started_));
  }
  registers_[instruction.first] = whole;
}

void Thread::unpack(const Instruction& instruction) {
  const unsigned width = 8U * instruction.opcode.element_size;
  const Register whole = registers_[instruction.first];
  for (unsigned i = 0; i < instruction.opcode.elements; ++i)
    registers_[instruction.others[i]] = {whole.bits >> i * width,
                                         std::min(whole.valid_until, started_)};
}

void Thread::pass(const std::vector<std::size_t>& from, const std::vector<std::size_t>& to) {
  if (from.size() != to.size()) fail("the call does not match the function");
  for (std::size_t i = 0; i < from.size(); ++i) {
    Region &source = *variables_[from[i]], &target = *variables_[to[i]];
    target.copy(target.base(), source, source.base(), source.size());
  }
}

const Instruction* Thread::call(const Instruction& instruction) {
  const Call& call = program_->calls[instruction.immediate];
  const Function& function = program_->functions[call.function];
  if (function.name == "vprintf") {
    print(call);
    return &instruction + 1;
  }
  if (function.name == "__assertfail") fail("an assertion fails");
  if (function.is_external) fail("unknown function `", function.name, "`");
  for (const Return& pending : returns_) {
    if (pending.call->function == call.function) fail("recursion is not modelled");
  }
  pass(call.arguments, function.parameters);
  returns_.push_back({&call, &instruction + 1});
  return &program_->code[function.start];
}

/// Its result stays uninitialised.
void Thread::print(const Call& call) {
  const auto read = [&](std::uint64_t address, std::size_t size) {
    const Instruction access{.opcode = {.element_size = static_cast<std::uint8_t>(size)},
                             .immediate = address};
    Region& region = region_for(access, address);
    return element_at(region.bytes(address, size), access.opcode);
  };
  const auto argument = [&](std::size_t i) {
    return read(address_of_variable(call.arguments.at(i)), sizeof(void*));
  };
  std::fputs(formatted(argument(0), argument(1), read).c_str(), stdout);
  std::fflush(stdout);
}

const Instruction* Thread::leave() {
  const auto [call, to] = returns_.back();
  returns_.pop_back();
  pass(program_->functions[call->function].results, call->results);
  return to;
}

}  // namespace emulator
