// libFuzzer entry for the weight loader: any bytes either give finite weights, or an Error and the
// model as it was. The files of tests/io make a good corpus, and the size chooses the options.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>

#include "../io/networks.hpp"
#include "tautnn/io/weights.hpp"

namespace {

using Net = stored::Nested;

tautnn::LoadOptions options_from(std::size_t size) {
  tautnn::LoadOptions options{.strict = size % 3 != 0};
  if (size % 5 == 0)
    options.rename = {{"blocks.0", "blocks.1"}, {"blocks.1", "blocks.0"}, {"", ""}};
  if (size % 7 == 0) options.skip = {"head"};
  return options;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  tautnn::Model<Net> before;
  before.set("scaler.min", {0, 0, 0});
  before.set("scaler.scale", {1, 1, 1});
  tautnn::Model<Net> model = before;
  try {
    tautnn::load(model, std::span{bytes, size}, options_from(size));
    const float* const weights = model.data();
    if (!std::all_of(weights, weights + tautnn::weight_count<Net>,
                     [](float value) { return tautnn::math::is_finite(value); })) {
      std::abort();
    }
  } catch (const tautnn::Error&) {
    if (!std::equal(model.data(), model.data() + tautnn::weight_count<Net>, before.data())) {
      std::abort();
    }
  }
  return 0;
}
