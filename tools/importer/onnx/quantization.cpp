// QuantizeLinear and DequantizeLinear.
//
// QuantizeLinear gives whole numbers, which it computes from a `fake_quantize`. A DequantizeLinear
// that undoes it goes back to that node, so those steps remain only if something else reads them.
#include "importer/graph/quantization.hpp"

#include "importer/onnx/file.hpp"
#include "importer/onnx/operators.hpp"

namespace tautnn::importer::onnx {
namespace {

bool is_byte(Type type) { return type == Type::int8 || type == Type::uint8; }

/// Both broadcast to the node's first input.
struct Parameters {
  Value scales, zero_points;

  bool is_single() const { return scales.size() == 1; }
  Grid grid(Type type) const {
    return coding_of(scales.numbers->front(), zero_points.numbers->front(), type).grid;
  }
};

Parameters parameters_of(Call& call) {
  const std::int64_t given_axis = call.integer("axis", 1);
  call.require("block_size", 0);
  const Value& scales = call.constant(1, "scale");
  const Value zeros = call.has(2) ? call.constant(2, "zero point") : Value{filled(scales.shape, 0)};
  Dims shape;
  if (scales.size() != 1) {
    const std::size_t axis = axis_in(given_axis, call[0].rank());
    shape = with_replaced(Dims(call[0].rank(), 1), axis, call[0].shape[axis]);
  }
  return {reshape(scales, shape), reshape(zeros, shape)};
}

Value quantize(Call& call) {
  call.flag("saturate");  // Only for floats of 8 bits.
  const std::int64_t stated = call.integer("output_dtype", 0);
  const auto [scales, zero_points] = parameters_of(call);
  const Type type = call.has(2) ? call[2].type : stated == 0 ? Type::uint8 : type_from(stated);
  if (!is_byte(type)) fail("only int8 and uint8 are supported");
  const Value x = as(Type::real, call[0]);
  if (x.is_constant()) {
    const double low = type == Type::int8 ? -128 : 0;
    Value codes = map("clamp", {map("round", {x / scales}) + zero_points, low, low + 255});
    codes.name = x.name;
    return as(type, codes);
  }
  const Parameters given{scales, zero_points};
  if (!given.is_single()) fail("a scale for each channel is only supported for constants");
  const Grid grid = given.grid(type);
  const Value steps = fake_quantize(x, grid) / grid.scale;
  return as(type, map("floor", {steps + (zero_points.numbers->front() + 0.5)}));
}

/// The `fake_quantize` of which `codes` are the steps on `grid` from `zero_point`, or `none`.
Id source_of(const Value& codes, Grid grid, double zero_point) {
  const Graph& graph = *codes.graph;
  const auto left_of = [&](Id id, const char* name, double number) {
    const Id right = graph.inside(id, name, 1);
    const bool fits = right != none && graph.nodes[right].kind == Kind::number &&
                      graph.nodes[right].number == number;
    return fits ? graph.inside(id, name) : none;
  };
  const Id steps = left_of(graph.inside(codes.id, "floor"), "+", zero_point + 0.5);
  const Id source = grid.scale == 1 ? steps : left_of(steps, "/", grid.scale);
  return graph.inside(source, "fake_quantize") != none && grid_of(graph, source) == grid ? source
                                                                                         : none;
}

Value dequantize(Call& call) {
  const Parameters given = parameters_of(call);
  Value x = call[0];
  if (x.type == Type::real || x.type == Type::boolean) fail("its input holds no integers");
  if (x.is_constant()) {
    // ONNX Runtime's quantiser adds this to the name of a weight.
    constexpr std::string_view ending = "_quantized";
    if (x.name.ends_with(ending)) x.name.resize(x.name.size() - ending.size());
    return dequantized(x, given.scales, given.zero_points);
  }
  const auto computed = [&] { return (as(Type::real, x) - given.zero_points) * given.scales; };
  if (!is_byte(x.type) || !given.is_single()) return computed();
  const Grid grid = given.grid(x.type);
  const Id source = source_of(x, grid, given.zero_points.numbers->front());
  if (source == none) return fake_quantize(computed(), grid);
  x.id = source;
  return as(Type::real, x);
}

}  // namespace

Operators quantization_operators() {
  return {{"DequantizeLinear", dequantize}, {"QuantizeLinear", quantize}};
}

}  // namespace tautnn::importer::onnx
