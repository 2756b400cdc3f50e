// Written by tautnn::export_header, for a tautnn::View of the same network. Do not edit.
// clang-format off
// NOLINTBEGIN
#pragma once

#include <tautnn/core.hpp>

inline constexpr tautnn::ExportedWeights<2, 0x51395da00834e6bU, float, 3> own_layers_v2{{
    // "0.weight"
    0x1.8p+1F,
    // "0.bias"
    0x1p+0F,
    // "7.weight"
    0x1.4p+2F,
}};
// NOLINTEND
