// Writes an int8 model's weights as a C++ header, for a View in flash.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "tautnn/int8/model.hpp"
#include "tautnn/io/export_header.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::io {

/// In the order of their numbers.
inline constexpr std::array<std::string_view, 5> target_names{"every", "cortex_m4", "cortex_m55",
                                                              "neon", "x86"};

inline std::string weights_source(const int8::Outline& outline, const int8::Numbers& numbers,
                                  std::uint64_t signature, std::string_view name,
                                  std::size_t target) {
  const int8::Packed block =
      int8::pack_tasks(outline, numbers, static_cast<Int8Target>(target), false);
  std::string source =
      text("inline constexpr tautnn::ExportedInt8Weights<", int8::header_version, ", 0x",
           Digits(signature, 16).view(), "U, 0x", Digits(outline.digest, 16).view(),
           "U, tautnn::Int8Target::", target_names.at(target), ", ", block.words.size(), ", ",
           block.floats.size());
  for (const std::size_t number : block.general) source += text(", ", number);
  source += text("> ", name, "{{");
  for (std::size_t i = 0; i < block.words.size(); ++i)
    source.append(i % 8 == 0 ? "\n  " : "").append(Digits(block.words[i]).view()).append(",");
  source += "\n}, {";
  for (std::size_t i = 0; i < block.floats.size(); ++i) {
    append_hex_literal(source.append(i % 5 == 0 ? "\n  " : " "), block.floats[i]);
    source += ',';
  }
  return source.append("\n}};\n");
}

inline std::string int8_header_source(const int8::Outline& outline, const int8::Numbers& numbers,
                                      std::uint64_t signature, std::string_view name,
                                      Int8Target target, const Metadata& metadata) {
  std::string source{header_start};
  if (target != Int8Target::every) {
    source += weights_source(outline, numbers, signature, name, static_cast<std::size_t>(target));
  } else {
    for (std::size_t each = 1; each < target_names.size(); ++each) {
      source += text(each == 1 ? "#if" : "#elif", " TAUTNN_INT8_TARGET == ", each, "\n",
                     weights_source(outline, numbers, signature, name, each));
    }
    source += "#endif\n";
  }
  return source.append(header_end(name, metadata));
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::io

namespace tautnn::inline TAUTNN_TARGET {

/// Writes the weights as the constexpr variable `name`: `constexpr View<Net, std::int8_t>
/// net{name};`. They are in the order that the kernels of `target` want, which any other processor
/// runs slowly. With `every`, the header has all orders, and a program gets just its own.
template <class Net>
void export_header(const Model<Net, std::int8_t, Cpu>& model, const std::filesystem::path& path,
                   std::string_view name, Int8Target target, const Metadata& metadata = {}) {
  namespace io = detail::io;
  io::expect_variable_name(name);
  detail::expect_identified_layers<Net>();
  if (!model.is_ready(detail::default_reporter())) return;
  detail::write_file(path,
                     io::int8_header_source(detail::int8::outline_of<Net>(), model.numbers(),
                                            detail::signature<Net>, name, target,
                                            io::completed(metadata, io::names_kept_by(model))));
}

template <class Net>
void export_header(const Model<Net, std::int8_t, Cpu>& model, const std::filesystem::path& path,
                   std::string_view name, const Metadata& metadata = {}) {
  export_header(model, path, name, Int8Target::every, metadata);
}

/// The same with the feature, target and class names of a data set.
template <class Net, detail::io::HasOwnNames Data>
void export_header(const Model<Net, std::int8_t, Cpu>& model, const std::filesystem::path& path,
                   std::string_view name, Int8Target target, const Data& data) {
  export_header(model, path, name, target, detail::names_of(data));
}

template <class Net>
void export_header(const View<Net, std::int8_t, Cpu>&, const std::filesystem::path&,
                   std::string_view, const Metadata& = {}) {
  static_cast<void>(&fault::int8_view_not_stored<Net>);
}

}  // namespace tautnn::inline TAUTNN_TARGET
