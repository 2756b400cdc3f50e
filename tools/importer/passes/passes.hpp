// Rewrites that turn what an exporter spelled out into what a person would write.
//
// A pass overwrites the last node of each pattern that it finds, and may add others at the end.
// `simplify` then drops the rest, and restores the order.
#pragma once

#include "importer/graph/graph.hpp"

namespace tautnn::importer {

/// Joins chains of moves, merges equal nodes, and drops those that no output needs.
void simplify(Graph& graph);
/// `silu`, `gelu` and the like, however they are spelled.
void find_activations(Graph& graph);
/// LayerNorm, RMSNorm and GroupNorm from their formulas.
void find_norms(Graph& graph);
/// A weight or a bias that follows a layer without one.
void merge_weights(Graph& graph);
/// Zeros before a convolution, and a cut after it, as its own padding.
void merge_padding(Graph& graph);
/// An LSTM from the formulas of one step.
void find_cells(Graph& graph);
/// The levels of one GRU or LSTM.
void merge_levels(Graph& graph);
/// Puts the constant operands of integer arithmetic on their grids.
void quantize_constants(Graph& graph);
/// Decides whether it is an int8 network, and finds the integers of its filters.
void find_filters(Graph& graph);

inline void run_passes(Graph& graph) {
  simplify(graph);
  for (const auto pass : {find_activations, find_norms, merge_weights, merge_padding, find_cells,
                          merge_levels, quantize_constants}) {
    pass(graph);
    simplify(graph);
  }
  find_filters(graph);
}

/// Makes the free axis of each input the steps of a TimeSeries. Refuses a network that a Stream
/// cannot run.
Graph to_time_series(const Graph& graph);

}  // namespace tautnn::importer
