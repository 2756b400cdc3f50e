// Reading a table for `tabular`, and working out what is to be learned from it.
#pragma once

#include "support/example.hpp"

namespace tabular {

/// The targets are classes if the result has `class_names`. It prints what it found.
tautnn::Dataset read_training_table(const example::Run& run);

tautnn::Dataset read_table_to_score(const example::Run& run, const tautnn::Metadata& trained);

}  // namespace tabular
