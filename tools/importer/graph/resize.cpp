// Resizing, from a list of places on each axis.
#include <algorithm>
#include <cmath>
#include <optional>

#include "importer/graph/layers.hpp"
#include "importer/graph/quantization.hpp"

namespace tautnn::importer {
namespace {

/// Whether Upsample takes these places from `size` positions.
bool is_upsample(const Numbers& places, std::size_t size, bool interpolates, bool aligns) {
  const auto in = static_cast<double>(size), out = static_cast<double>(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    const auto at = static_cast<double>(i);
    double place = std::floor(static_cast<float>(in / out) * static_cast<float>(i));
    if (interpolates)
      place = aligns ? at * (in - 1) / std::max(out - 1, 1.0) : (at + 0.5) * in / out - 0.5;
    if (std::abs(places[i] - std::clamp(place, 0.0, in - 1)) > 1e-6 * (1 + places[i])) return false;
  }
  return true;
}

std::optional<Value> as_upsample(const Value& x, const std::vector<Numbers>& places,
                                 bool interpolates) {
  const auto is_kept = [&](std::size_t a) {
    const Dims own = counting(x.shape[a]);
    return places[a] == Numbers(own.begin(), own.end());
  };
  const std::size_t last = x.rank() - 1;
  if (x.is_constant() || x.rank() < 3 || x.rank() > 4 || x.shape[0] != 1 || !is_kept(0) ||
      !is_kept(1) || (is_kept(2) && is_kept(last)))
    return {};
  for (const bool aligns : {false, true}) {
    if (!is_upsample(places[2], x.shape[2], interpolates, aligns) ||
        !is_upsample(places[last], x.shape[last], interpolates, aligns))
      continue;
    std::vector<std::string> options;
    if (interpolates) options.emplace_back("LinearMode");
    if (interpolates && aligns) options.emplace_back("AlignCorners");
    return upsample(x, part_of({places[2].size(), places[last].size()}, 4 - x.rank()), options);
  }
  return {};
}

Value resize_axis(const Value& x, std::size_t a, Numbers places) {
  Dims below(places.begin(), places.end()), above = below;
  for (std::size_t i = 0; i < places.size(); ++i) {
    places[i] -= static_cast<double>(below[i]);
    if (places[i] > 0) ++above[i];
  }
  Value first = take(x, a, below);
  if (above == below) return first;
  const Tensor shares = make_tensor(with_replaced(Dims(x.rank(), 1), a, places.size()), places);
  return first + (take(x, a, above) - first) * shares;
}

}  // namespace

Value resize(const Value& x, const std::vector<Numbers>& places, bool interpolates) {
  if (interpolates && x.type != Type::real) fail("it interpolates between integers");
  // An int8 model runs Upsample in float, but picks listed positions as bytes.
  const auto is_short = [](const Numbers& each) { return each.size() <= limits::listed_indices; };
  if (interpolates || !grid_of(x) || !std::all_of(places.begin(), places.end(), is_short)) {
    if (const auto layer = as_upsample(x, places, interpolates)) return as(x.type, *layer);
  }
  Value y = x;
  for (std::size_t a = 0; a < places.size(); ++a) y = resize_axis(y, a, places[a]);
  return y;
}

}  // namespace tautnn::importer
