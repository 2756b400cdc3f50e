// Constants, and the arithmetic of shapes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "importer/refusal.hpp"

namespace tautnn::importer {

/// Sizes, axes or positions.
using Dims = std::vector<std::size_t>;
/// Doubles hold every float, and every whole number that can be a size.
using Numbers = std::vector<double>;

inline constexpr std::size_t none = SIZE_MAX;

/// The product of the sizes from `first` up to `end`. Refuses a shape beyond the limits.
std::size_t size_of(const Dims& shape, std::size_t first = 0, std::size_t end = none);
/// The same for a shape whose numbers are about to be stored.
std::size_t stored_size(const Dims& shape);

/// `count` numbers from `first` on.
Dims counting(std::size_t count, std::size_t first = 0);
/// `from[i]` for each `i` of `indices`, and 1 for `none`.
Dims picked(const Dims& from, const Dims& indices);
Dims part_of(const Dims& dims, std::size_t first, std::size_t end = none);
Dims chained(Dims first, const Dims& second);
Dims without(Dims dims, std::size_t position);
Dims with_inserted(Dims dims, std::size_t position, std::size_t value);
Dims with_replaced(Dims dims, std::size_t position, std::size_t value);
/// With sizes of 1 in front.
Dims with_rank(const Dims& shape, std::size_t rank);
/// Where `value` is, or `none`.
std::size_t index_of(const Dims& dims, std::size_t value);
/// By NumPy's rules.
Dims broadcast_shape(const Dims& a, const Dims& b);

/// The 256 numbers `scale * (q - zero_point)` that an int8 q stands for.
struct Grid {
  double scale;
  std::int64_t zero_point;

  bool operator==(const Grid&) const = default;
};

struct Tensor {
  Dims shape{};
  std::shared_ptr<const Numbers> numbers{};
  /// The file's name for it. Moving the numbers keeps the name, and computing with them does not.
  std::string name{};
  /// If the file holds bytes: the grid of them all, or else each number's scale, where all zero
  /// points are 0. Moves keep these too.
  std::optional<Grid> grid{};
  std::shared_ptr<const Numbers> scales{};

  bool is_uniform() const;
  /// Whether every number is `number`.
  bool is(double number) const;
  bool is_finite() const;
};

Tensor make_tensor(Dims shape, Numbers numbers, std::string name = {});
Tensor filled(const Dims& shape, double number);

Tensor permuted(const Tensor& x, const Dims& order);
Tensor broadcast(const Tensor& x, const Dims& shape);
Tensor taken(const Tensor& x, std::size_t axis, const Dims& positions);
Tensor concatenated(const std::vector<Tensor>& parts, std::size_t axis, const Dims& shape);

}  // namespace tautnn::importer
