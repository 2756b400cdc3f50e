// The values that a reader computes with, and the operations on them.
//
// A value has the file's shape, batch axis and all. It is a constant, with which operations compute
// at once, or a view of a node. Transposing it, or adding and dropping sizes of 1, changes only the
// view. So the transposes around a channels-last file's convolutions cancel, and the batch axis
// goes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "importer/graph/graph.hpp"

namespace tautnn::importer {

/// What the file calls the elements. At run time all are floats.
enum class Type : std::uint8_t {
  real,
  whole,
  int8,
  uint8,
  /// The other whole numbers whose arithmetic often wraps around: the narrow and the unsigned ones.
  wrapping,
  boolean,
  /// A constant of 16-bit floats. A file may cast it, but not compute with it.
  half,
  /// Texts, as their positions in a constant.
  text,
  other,
};

inline bool may_wrap(Type type) {
  return type == Type::int8 || type == Type::uint8 || type == Type::wrapping;
}

struct Value : Tensor {
  Type type = Type::real;
  /// Null for a constant.
  Graph* graph = nullptr;
  Id id = none;
  /// For each axis of the node, the axis of `shape` that it is, or `none`. Only axes of size 1 can
  /// lack a partner.
  Dims held{};

  Value() = default;
  Value(Tensor constant, Type element = Type::real) : Tensor(std::move(constant)), type(element) {
    if (!numbers) throw std::logic_error{"a value that varies was taken for a constant"};
  }
  Value(double number) : Tensor(filled({}, number)) {}

  bool is_constant() const { return graph == nullptr; }
  std::size_t rank() const { return shape.size(); }
  std::size_t size() const { return size_of(shape); }
};

using Values = std::vector<Value>;

inline Value as(Type type, Value x) {
  x.type = type;
  return x;
}

// Views: value.cpp

/// `free_axis` is a length that `to_time_series` will make the steps, or `none`.
Value add_input(Graph& graph, const std::string& name, const Dims& shape, Type type,
                std::size_t free_axis);
void add_output(Graph& graph, const std::string& name, const Value& x);

/// The axes of `x` in the order that its node has them, with those of `more` among them.
Dims order_with(const Value& x, const Dims& more = {});
/// A node whose axes are those of `x` that `order` lists. It must list all that are not of size 1.
Id arrange(Graph& graph, const Value& x, const Dims& order);
/// Adds `node`, and gives it as a value of `shape` whose axes it has in `order`.
Value add_result(Graph& graph, Node node, const Dims& shape, const Dims& order,
                 Type type = Type::real);
/// The graph of the first that is no constant, or null.
Graph* graph_of(const Values& values);
/// The graph of a layer's input.
Graph& graph_for_layer(const Value& x);

// Moving elements: moves.cpp

Value reshape(const Value& x, const Dims& shape);
Value permute(const Value& x, const Dims& order);
Value transpose(const Value& x, std::size_t a, std::size_t b);
Value expand(const Value& x, const Dims& shape);
Value slice(const Value& x, std::size_t axis, std::size_t first, std::size_t count,
            std::int64_t step = 1);
/// Python's `start:stop:step`.
Value slice_between(const Value& x, std::size_t axis, std::int64_t start, std::int64_t stop,
                    std::int64_t step);
Values split(const Value& x, std::size_t axis, const Dims& sizes);
Value take(const Value& x, std::size_t axis, const Dims& positions);
Value cat(const Values& parts, std::size_t axis);
/// Of [samples, channels, height, width]. A block's positions are the channels' outer or inner
/// axes.
Value depth_to_space(const Value& x, std::size_t block, bool blocks_first);

enum class Border : std::uint8_t { constant, reflect, symmetric, replicate, wrap };
Value pad(const Value& x, const Dims& before, const Dims& after, Border border, const Value& fill);

// Arithmetic: arithmetic.cpp

/// What the element-wise function or operator `name` gives. Negation is "neg", and the slope of
/// `leaky_relu` and the alpha of `elu` are second operands.
double evaluate(std::string_view name, const Numbers& operands);
Value map(const std::string& name, const Values& operands);

inline Value operator+(const Value& a, const Value& b) { return map("+", {a, b}); }
inline Value operator-(const Value& a, const Value& b) { return map("-", {a, b}); }
inline Value operator*(const Value& a, const Value& b) { return map("*", {a, b}); }
inline Value operator/(const Value& a, const Value& b) { return map("/", {a, b}); }
inline Value operator-(const Value& x) { return map("neg", {x}); }

/// `name` is "sum", "mean", "amax" or "argmax", or for a constant also "prod".
Value reduce(const std::string& name, const Value& x, Dims axes, bool keepdim);
/// `name` is "softmax" or "log_softmax".
Value softmax(const std::string& name, const Value& x, std::size_t axis);
/// NumPy's. A constant matrix on the right makes it a `Linear`.
Value matmul(const Value& a, const Value& b);

}  // namespace tautnn::importer
