// Turning a network's outputs into answers.
#pragma once

#include "example.hpp"

namespace example {

tautnn::PredictionTable answers(Outputs meaning, const tautnn::Tensor<>& outputs,
                                const tautnn::Metadata& names);

}  // namespace example
