// Copies and checks tensors that hold one sample per first index.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <iterator>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tautnn/support/error.hpp"
#include "tautnn/support/xtensor.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// How many values one sample has.
template <class T, std::size_t Rank>
std::size_t sample_size(const Tensor<T, Rank>& samples) {
  std::size_t size = 1;
  for (std::size_t axis = 1; axis < Rank; ++axis) size *= samples.shape()[axis];
  return size;
}

/// The shape of `count` samples like these.
template <class T, std::size_t Rank>
std::array<std::size_t, Rank> shape_for(std::size_t count, const Tensor<T, Rank>& samples) {
  std::array<std::size_t, Rank> shape = samples.shape();
  shape[0] = count;
  return shape;
}

/// Copies the samples `rows` of `from` to the start of `to`.
template <class T, std::size_t Rank>
void gather_samples(const Tensor<T, Rank>& from, std::span<const std::size_t> rows,
                    Tensor<T, Rank>& to) {
  const std::size_t width = sample_size(from);
  T* next = to.data();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    // Shuffled rows of a large data set miss the cache, and the processor cannot guess them.
    constexpr std::size_t ahead = 48;
    if (i + ahead < rows.size() && width > 0) {
      const T* const coming = from.data() + rows[i + ahead] * width;
      TAUTNN_PREFETCH(coming);
      TAUTNN_PREFETCH(coming + width - 1);
    }
    next = std::copy_n(from.data() + rows[i] * width, width, next);
  }
}

/// Writes the values of a number, a range or an xtensor expression, the last index running fastest.
template <class T, class Values>
void copy_values(const Values& values, T* to) {
  const auto convert = [](auto value) { return static_cast<T>(value); };
  if constexpr (std::is_arithmetic_v<Values>) {
    *to = convert(values);
  } else if constexpr (Expression<Values>) {
    constexpr auto order = xt::layout_type::row_major;
    if (values.size() == 0) return;
    std::transform(values.template cbegin<order>(), values.template cend<order>(), to, convert);
  } else {
    std::transform(std::begin(values), std::end(values), to, convert);
  }
}

/// `sizes` as a shape of `Rank` axes. Where samples are single numbers, each becomes a row of one.
template <std::size_t Rank, class Sizes>
std::array<std::size_t, Rank> shape_of_rank(const Sizes& sizes, std::string_view name) {
  if (sizes.size() != Rank && (sizes.size() != 1 || Rank != 2)) {
    fail("Dataset: expected ", name, " to have ", Rank, " axes, found the shape ",
         shape_text(sizes));
  }
  std::array<std::size_t, Rank> shape{};
  shape.fill(1);
  std::copy(sizes.begin(), sizes.end(), shape.begin());
  return shape;
}

template <class T, std::size_t Rank, Expression Values>
Tensor<T, Rank> evaluate_samples(const Values& values, std::string_view name) {
  auto samples = Tensor<T, Rank>::from_shape(shape_of_rank<Rank>(values.shape(), name));
  copy_values(values, samples.data());
  return samples;
}

/// Stores sample `index` of `count`. The first one sets the shape, which the others must have too.
template <class T, std::size_t Rank, class Values>
void store_sample(const Values& values, std::size_t index, std::size_t count,
                  Tensor<T, Rank>& samples, std::string_view name) {
  std::vector<std::size_t> sizes{count};
  if constexpr (Expression<Values>) {
    for (const auto size : values.shape()) sizes.push_back(size);
  } else if constexpr (!std::is_arithmetic_v<Values>) {
    sizes.push_back(std::size(values));
  }
  const auto shape = shape_of_rank<Rank>(sizes, name);
  if (index == 0) samples.resize(shape);
  if (shape != samples.shape()) {
    fail("Dataset: sample ", index, ": expected ", name, " of shape ",
         shape_text(std::span{samples.shape()}.subspan(1)), " as in sample 0, found ",
         shape_text(std::span{shape}.subspan(1)));
  }
  copy_values(values, samples.data() + index * sample_size(samples));
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET
