// The graphs that seeds.cpp runs by default must hold what they are there to test.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "generated/draw_graph.hpp"

namespace generated {
namespace {

/// Whether `holds(graph, i)` for any node i of any graph.
bool is_drawn(const auto& holds) {
  for (std::uint64_t seed = 0; seed < seed_count; ++seed) {
    const Graph graph = GraphDrawer{seed}.graph();
    for (std::size_t node = 0; node < graph.size; ++node) {
      if (holds(graph, node)) return true;
    }
  }
  return false;
}

bool has_layer(const auto& holds) {
  return is_drawn([&](const Graph& graph, std::size_t i) { return holds(graph.nodes()[i].layer); });
}

bool has_window(Op op, const auto& holds) {
  return has_layer([&](const LayerSpec& layer) {
    return layer.op == op && (holds(layer.down) || holds(layer.across));
  });
}

bool is_depthwise(const LayerSpec& layer) {
  return layer.groups == layer.in.features() && layer.groups == layer.out.features();
}

bool learns(const Node& node) { return has_parameters(node.layer.op) && !node.frozen; }

}  // namespace

TEST_CASE("the generated graphs have every family, and the layers that set it apart") {
  for (const Family family : {Family::dense, Family::signal, Family::image, Family::series}) {
    CAPTURE(static_cast<int>(family));
    CHECK(
        is_drawn([&](const Graph& graph, std::size_t) { return graph.input().family == family; }));
  }
  for (const Op op : {Op::linear, Op::layer_norm, Op::batch_norm, Op::convolution,
                      Op::causal_convolution, Op::gru, Op::lstm, Op::max_pool, Op::average_pool,
                      Op::dropout, Op::add, Op::subtract, Op::multiply, Op::cat}) {
    CAPTURE(static_cast<int>(op));
    CHECK(has_layer([&](const LayerSpec& layer) { return layer.op == op; }));
  }
}

TEST_CASE("the generated graphs have branches, shared layers and frozen layers") {
  const auto joins_two_values = [](const Graph& graph, std::size_t i) {
    const Node& node = graph.nodes()[i];
    return is_join(node.layer.op) && node.first != node.second;
  };
  const auto shares_and_learns = [](const Graph& graph, std::size_t i) {
    return graph.nodes()[i].owner != i && learns(graph.nodes()[i]);
  };
  const auto is_frozen_after_learning = [](const Graph& graph, std::size_t i) {
    const auto before = graph.nodes().first(i);
    return graph.nodes()[i].frozen && std::any_of(before.begin(), before.end(), learns);
  };
  CHECK(is_drawn(joins_two_values));
  CHECK(is_drawn(shares_and_learns));
  CHECK(is_drawn(is_frozen_after_learning));
  CHECK(is_drawn([](const Graph& graph, std::size_t) { return trains_as_it_infers(graph); }));
}

TEST_CASE("the generated graphs have odd windows and ragged widths") {
  for (const Op op : {Op::convolution, Op::max_pool, Op::average_pool}) {
    CAPTURE(static_cast<int>(op));
    CHECK(has_window(op, [](const Window& window) { return window.stride > 1; }));
    CHECK(has_window(op, [](const Window& window) { return window.padding > 0; }));
  }
  for (const Op op : {Op::convolution, Op::causal_convolution, Op::max_pool}) {
    CAPTURE(static_cast<int>(op));
    CHECK(has_window(op, [](const Window& window) { return window.dilation > 1; }));
  }
  CHECK(has_layer([](const LayerSpec& layer) {
    return layer.in.family == Family::image && layer.down.size != layer.across.size;
  }));
  CHECK(has_layer([](const LayerSpec& layer) { return layer.groups > 1 && is_depthwise(layer); }));
  CHECK(has_layer([](const LayerSpec& layer) { return layer.groups > 1 && !is_depthwise(layer); }));
  // Whole registers and a remainder, on any instruction set.
  CHECK(has_layer([](const LayerSpec& layer) {
    return layer.op == Op::linear && layer.out.width > 16 && layer.out.width % 2 == 1;
  }));
}

}  // namespace generated
