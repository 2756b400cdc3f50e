// libFuzzer entry for the CSV reader: any bytes give a sound data set or an error that names the
// file. The first two bytes choose the options. What reads is then read again as a file to score.
#include "tautnn/data/csv.hpp"

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace {

tautnn::CsvOptions options_from(unsigned bits) {
  tautnn::CsvOptions options{.log = nullptr};
  options.missing = static_cast<tautnn::Missing>(bits & 3U);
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
  if ((bits & 256U) != 0) options.categorical = {0};
  if ((bits & 512U) != 0) options.indexed = {-2};
  if ((bits & 1024U) != 0) options.date_order = static_cast<tautnn::DateOrder>((bits >> 14) % 3);
  options.allow_unseen = (bits & 2048U) != 0;
  return options;
}

bool is_sound(const tautnn::Dataset& data) {
  const auto classes = static_cast<float>(data.class_names.size());
  bool sound = data.x.size() > 0 && data.y.shape()[0] == data.size() &&
               (data.feature_names.empty() || data.feature_names.size() == data.x.shape()[1]);
  const auto is_gap = [&](float value) {
    return data.encoding.missing == tautnn::Missing::keep && tautnn::math::is_nan(value);
  };
  for (const float feature : data.x)
    sound = sound && (tautnn::math::is_finite(feature) || is_gap(feature));
  for (const float target : data.y) {
    sound = sound && (is_gap(target) || (tautnn::math::is_finite(target) &&
                                         (classes == 0 || (target >= 0 && target < classes))));
  }
  return sound;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  if (size < 2) return 0;
  const std::string_view text{reinterpret_cast<const char*>(bytes) + 2, size - 2};
  try {
    const tautnn::CsvOptions options = options_from(bytes[0] + 256U * bytes[1]);
    // With a form feed, the text after it is the file to score.
    const std::size_t cut = text.find('\f');
    const tautnn::Dataset data = tautnn::parse_csv(text.substr(0, cut), "fuzz.csv", options);
    const tautnn::Dataset scored =
        tautnn::parse_csv(text.substr(cut + 1), "fuzz.csv", data,
                          {.allow_unseen = options.allow_unseen, .log = nullptr});
    if (!is_sound(data) || !is_sound(scored) || scored.x.shape()[1] != data.x.shape()[1])
      std::abort();
  } catch (const tautnn::Error& error) {
    const std::string_view message = error.what();
    if (!message.starts_with("fuzz.csv") || message.find('\n') != message.npos) std::abort();
  }
  return 0;
}
