#include "importer/graph/tensor.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace tautnn::importer {
namespace {

template <class List>
auto at(List& list, std::size_t position) {
  return list.begin() + static_cast<std::ptrdiff_t>(std::min(position, list.size()));
}

Dims strides_of(const Dims& shape) {
  Dims strides(shape.size());
  for (std::size_t a = 0; a < shape.size(); ++a)
    strides[a] = shape[a] == 1 ? 0 : size_of(shape, a + 1);
  return strides;
}

/// `numbers`, which `move` took from those of `x`, with what else is known of them.
Tensor moved(const Tensor& x, const Dims& shape, Numbers numbers, const auto& move) {
  Tensor y = make_tensor(shape, std::move(numbers), x.name);
  y.grid = x.grid;
  if (x.scales) y.scales = move(Tensor{x.shape, x.scales}).numbers;
  return y;
}

/// Element `index` of the result lies at the sum of `index[a] * strides[a]` in `x`.
Tensor strided(const Tensor& x, const Dims& shape, const Dims& strides) {
  Numbers numbers(stored_size(shape));
  Dims index(shape.size());
  std::size_t offset = 0;
  for (double& number : numbers) {
    number = (*x.numbers)[offset];
    for (std::size_t a = shape.size(); a-- > 0;) {
      offset += strides[a];
      if (++index[a] < shape[a]) break;
      offset -= strides[a] * std::exchange(index[a], 0);
    }
  }
  return moved(x, shape, std::move(numbers),
               [&](const Tensor& scales) { return strided(scales, shape, strides); });
}

void append(Numbers& to, const Tensor& x, std::size_t first, std::size_t count) {
  to.insert(to.end(), at(*x.numbers, first), at(*x.numbers, first + count));
}

}  // namespace

std::size_t size_of(const Dims& shape, std::size_t first, std::size_t end) {
  if (shape.size() > limits::rank)
    fail("a tensor has ", shape.size(), " axes, and the limit is ", limits::rank);
  // A zero must not hide the other sizes, over which loops would still run.
  std::size_t size = 1, span = 1;
  for (std::size_t a = first; a < std::min(end, shape.size()); ++a) {
    size *= shape[a];
    span *= std::max<std::size_t>(shape[a], 1);
    if (shape[a] > limits::constant_size || span > limits::value_size)
      fail("a tensor of shape ", shape_text(shape), " is too large");
  }
  return size;
}

std::size_t stored_size(const Dims& shape) {
  const std::size_t size = size_of(shape);
  if (size > limits::constant_size)
    fail("a constant of shape ", shape_text(shape), " is over the limit of ", limits::constant_size,
         " numbers");
  return size;
}

Dims counting(std::size_t count, std::size_t first) {
  Dims numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

Dims picked(const Dims& from, const Dims& indices) {
  Dims result;
  result.reserve(indices.size());
  for (const std::size_t i : indices) result.push_back(i == none ? 1 : from.at(i));
  return result;
}

Dims part_of(const Dims& dims, std::size_t first, std::size_t end) {
  return {at(dims, std::min(first, end)), at(dims, end)};
}

Dims chained(Dims first, const Dims& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Dims without(Dims dims, std::size_t position) {
  if (position < dims.size()) dims.erase(at(dims, position));
  return dims;
}

Dims with_inserted(Dims dims, std::size_t position, std::size_t value) {
  dims.insert(at(dims, position), value);
  return dims;
}

Dims with_replaced(Dims dims, std::size_t position, std::size_t value) {
  dims.at(position) = value;
  return dims;
}

Dims with_rank(const Dims& shape, std::size_t rank) {
  return chained(Dims(std::max(rank, shape.size()) - shape.size(), 1), shape);
}

std::size_t index_of(const Dims& dims, std::size_t value) {
  const auto found = std::find(dims.begin(), dims.end(), value);
  return found == dims.end() ? none : static_cast<std::size_t>(found - dims.begin());
}

Dims broadcast_shape(const Dims& a, const Dims& b) {
  Dims shape = with_rank(a, b.size());
  const Dims other = with_rank(b, a.size());
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] == 1) shape[i] = other[i];
    if (other[i] != 1 && other[i] != shape[i])
      fail("the shapes ", shape_text(a), " and ", shape_text(b), " do not broadcast");
  }
  size_of(shape);
  return shape;
}

bool Tensor::is(double number) const {
  return std::all_of(numbers->begin(), numbers->end(), [&](double x) { return x == number; });
}

bool Tensor::is_uniform() const {
  return numbers->size() == 1 || (!numbers->empty() && is(numbers->front()));
}

bool Tensor::is_finite() const {
  return std::all_of(numbers->begin(), numbers->end(),
                     [](double x) { return std::isfinite(static_cast<float>(x)); });
}

Tensor make_tensor(Dims shape, Numbers numbers, std::string name) {
  if (numbers.size() != stored_size(shape))
    fail("a tensor of shape ", shape_text(shape), " has ", numbers.size(), " numbers");
  return {std::move(shape), std::make_shared<const Numbers>(std::move(numbers)), std::move(name)};
}

Tensor filled(const Dims& shape, double number) {
  return make_tensor(shape, Numbers(stored_size(shape), number));
}

Tensor permuted(const Tensor& x, const Dims& order) {
  if (std::is_sorted(order.begin(), order.end())) return x;
  return strided(x, picked(x.shape, order), picked(strides_of(x.shape), order));
}

Tensor broadcast(const Tensor& x, const Dims& shape) {
  if (size_of(shape) == x.numbers->size()) return {shape, x.numbers, x.name, x.grid, x.scales};
  return strided(x, shape, strides_of(with_rank(x.shape, shape.size())));
}

Tensor taken(const Tensor& x, std::size_t axis, const Dims& positions) {
  const Dims shape = with_replaced(x.shape, axis, positions.size());
  const std::size_t size = stored_size(shape), inner = size_of(shape, axis + 1);
  Numbers numbers;
  numbers.reserve(size);
  for (std::size_t outer = 0; numbers.size() < size; ++outer) {
    for (const std::size_t position : positions)
      append(numbers, x, (outer * x.shape[axis] + position) * inner, inner);
  }
  return moved(x, shape, std::move(numbers),
               [&](const Tensor& scales) { return taken(scales, axis, positions); });
}

Tensor concatenated(const std::vector<Tensor>& parts, std::size_t axis, const Dims& shape) {
  const std::size_t size = stored_size(shape), inner = size_of(shape, axis + 1);
  Numbers numbers;
  numbers.reserve(size);
  for (std::size_t outer = 0; numbers.size() < size; ++outer) {
    for (const Tensor& part : parts)
      append(numbers, part, outer * part.shape[axis] * inner, part.shape[axis] * inner);
  }
  return make_tensor(shape, std::move(numbers), parts.front().name);
}

}  // namespace tautnn::importer
