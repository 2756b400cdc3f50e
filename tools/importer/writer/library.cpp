#include "importer/writer/library.hpp"

#include <bit>
#include <cstdint>
#include <cstring>
#include <set>

#include "tautnn/io/export_header.hpp"
#include "tautnn/support/macros/names.hpp"

namespace tautnn::importer {

std::uint64_t digest_of(std::string_view bytes) {
  detail::Digest digest;
  digest.add_text(bytes);
  return digest.value;
}

bool is_variable_name(std::string_view name) { return detail::io::is_variable_name(name); }

bool is_hidden_macro(std::string_view name) {
#define TAUTNN_AS_TEXT(macro) #macro,
  static const std::set<std::string_view> macros{TAUTNN_EACH_HIDDEN_MACRO(TAUTNN_AS_TEXT)};
  return macros.contains(name);
}

std::string safetensors_bytes(const std::map<std::string, Tensor>& tensors) {
  detail::io::TensorFileWriter writer;
  writer.metadata["comment"] = import_mark;
  for (const auto& entry : tensors) {
    const Numbers& numbers = *entry.second.numbers;
    const bool counts = entry.first.ends_with(".num_batches_tracked") && entry.second.is(0);
    writer.add(entry.first, counts ? detail::io::i64 : detail::io::f32, entry.second.shape,
               [&](std::size_t i) {
                 return std::bit_cast<std::uint32_t>(static_cast<float>(numbers[i]));
               });
  }
  return writer.bytes("the file of weights");
}

std::string with_mark(std::string safetensors) {
  constexpr std::string_view opening = R"("__metadata__":{)";
  std::string entry = text(R"("comment":")", import_mark, "\",");
  entry.append(-entry.size() % 8, ' ');  // The tensors stay aligned.
  std::uint64_t length = 0;
  std::memcpy(&length, safetensors.data(), sizeof length);
  length += entry.size();
  std::memcpy(safetensors.data(), &length, sizeof length);
  return safetensors.insert(safetensors.find(opening) + opening.size(), entry);
}

}  // namespace tautnn::importer
