// The PTX of one source file.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "cuda/emulator/device/memory.hpp"
#include "cuda/emulator/ptx/tokens.hpp"

namespace emulator {

class Module {
 public:
  /// Only finds where each name is defined. Its variables go into `memory` when first asked for.
  Module(std::string_view ptx, Memory& memory);

  /// The definition, from `.entry`, `.func` or the state space on. An external function has none.
  std::optional<Tokens> definition_of(std::string_view name) const;

  /// The address of a __device__ or __constant__ variable.
  std::uint64_t address_of(std::string_view name);

 private:
  void index_function(Tokens& tokens);
  std::uint64_t read_initial_value(Tokens& tokens);

  Memory* memory_;
  std::unordered_map<std::string_view, std::string_view> definitions_;
  std::unordered_map<std::string_view, std::uint64_t> addresses_;
};

}  // namespace emulator
