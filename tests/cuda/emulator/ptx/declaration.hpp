// Reads the declaration of a variable or parameter.
#pragma once

#include <cstddef>
#include <string_view>

#include "cuda/emulator/ptx/tokens.hpp"

namespace emulator {

struct Declaration {
  std::string_view name;
  std::size_t element_size = 0, alignment = 0;
  /// 0 for `name[]`, the shared memory whose size a launch gives.
  std::size_t size = 0;
};

/// The bytes of a type such as `.f32`.
std::size_t size_of_type(std::string_view type);

/// Reads what follows the state space, as in `.align 8 .b8 name[32]`.
Declaration read_declaration(Tokens& tokens);

}  // namespace emulator
