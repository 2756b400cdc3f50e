#include "cuda/emulator/ptx/declaration.hpp"

#include "cuda/emulator/fault.hpp"

namespace emulator {

std::size_t size_of_type(std::string_view type) {
  if (type == ".b8" || type == ".u8" || type == ".s8" || type == ".pred") return 1;
  if (type == ".b16" || type == ".u16" || type == ".s16") return 2;
  if (type == ".b32" || type == ".u32" || type == ".s32" || type == ".f32") return 4;
  if (type == ".b64" || type == ".u64" || type == ".s64" || type == ".f64") return 8;
  fail("unknown type or directive `", type, "`");
}

Declaration read_declaration(Tokens& tokens) {
  Declaration declared;
  if (tokens.accept(".align")) declared.alignment = tokens.number();
  declared.size = declared.element_size = size_of_type(tokens.take());
  if (declared.alignment == 0) declared.alignment = declared.element_size;
  if (tokens.accept(".ptr")) {  // These describe what a parameter points to.
    tokens.accept(".global");
    if (tokens.accept(".align")) tokens.number();
  }
  declared.name = tokens.take();
  if (declared.name.starts_with('.')) fail("unknown directive `", declared.name, "`");
  if (tokens.accept("[")) {
    declared.size *= tokens.at_number() ? tokens.number() : 0;
    tokens.expect("]");
  }
  return declared;
}

}  // namespace emulator
