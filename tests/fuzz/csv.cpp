// libFuzzer entry for the CSV reader: any bytes give a sound data set or an error that names the
// file. The first byte chooses the options.
#include "tautnn/data/csv.hpp"

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace {

tautnn::CsvOptions options_from(unsigned bits) {
  tautnn::CsvOptions options{.log = nullptr};
  options.missing = static_cast<tautnn::Missing>((bits & 3U) % 3);
  if ((bits & 4U) != 0) options.header = (bits & 1U) != 0;
  if ((bits & 8U) != 0) options.decimal = ',';
  if ((bits & 16U) != 0) options.targets = {1, -1};
  if ((bits & 32U) != 0) options.drop = {0};
  options.encode_targets = (bits & 64U) != 0;
  if ((bits & 128U) != 0) {
    options.targets = {"y"};
    options.feature_names = {"a", "b"};
    options.class_names = {"p", "q"};
    options.optional_targets = true;
  }
  return options;
}

bool is_sound(const tautnn::Dataset& data) {
  const auto classes = static_cast<float>(data.class_names.size());
  bool sound = data.x.size() > 0 && data.y.shape()[0] == data.size() &&
               (data.feature_names.empty() || data.feature_names.size() == data.x.shape()[1]);
  for (const float feature : data.x) sound = sound && tautnn::math::is_finite(feature);
  for (const float target : data.y) {
    sound = sound && tautnn::math::is_finite(target) &&
            (classes == 0 || (target >= 0 && target < classes));
  }
  return sound;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  if (size == 0) return 0;
  const std::string_view text{reinterpret_cast<const char*>(bytes) + 1, size - 1};
  try {
    if (!is_sound(tautnn::parse_csv(text, "fuzz.csv", options_from(bytes[0])))) std::abort();
  } catch (const tautnn::Error& error) {
    const std::string_view message = error.what();
    if (!message.starts_with("fuzz.csv") || message.find('\n') != message.npos) std::abort();
  }
  return 0;
}
