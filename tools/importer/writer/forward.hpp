// The forward() of a network's class.
#pragma once

#include <string>

#include "importer/writer/members.hpp"

namespace tautnn::importer {

/// The name of the function that a node's call uses. A variable or member must not hide it.
std::string function_name(const Graph& graph, const Node& node);

std::string write_forward(const Graph& graph, const Members& members, Names& names);

/// A line of code, broken after commas where it is too long.
std::string code_line(std::size_t indent, const std::string& code);
/// "[time, 16]" for a time series.
std::string shape_label(const Node& node);

}  // namespace tautnn::importer
