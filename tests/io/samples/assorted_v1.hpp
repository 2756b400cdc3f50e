// Written by tautnn::export_header, for a tautnn::View of the same network. Do not edit.
// clang-format off
// NOLINTBEGIN
#pragma once

#include <tautnn/core.hpp>

inline constexpr tautnn::ExportedWeights<1, 0x5e7fd586da493937U, double, 60> assorted_v1{{
    // "linear.weight"
    0x1.3c98fc6849849p-3, -0x1.4f40c05a38a8bp-1, 0x1.762e82f8fe877p-4,
    0x1.9446069cc2c99p-4,
    // "linear.bias"
    -0x1.1a99ba9200b8dp-4, 0x1.67838575e7db6p-1,
    // "batch_norm.weight"
    0x1p+0, 0x1p+0, 0x1p+0,
    0x1p+0,
    // "batch_norm.bias"
    0x0p+0, 0x0p+0, 0x0p+0,
    0x0p+0,
    // "layer_norm.weight"
    0x1p+0, 0x1p+0, 0x1p+0,
    0x1p+0,
    // "layer_norm.bias"
    0x0p+0, 0x0p+0, 0x0p+0,
    0x0p+0,
    // "batch_norm.running_mean"
    0x0p+0, 0x0p+0, 0x0p+0,
    0x0p+0,
    // "batch_norm.running_var"
    0x1p+0, 0x1p+0, 0x1p+0,
    0x1p+0,
    // "batch_norm.num_batches_tracked"
    0x0p+0, 0x0p+0,
    // "scaler.mean"
    0x1p+0, 0x1p+1,
    // "scaler.scale"
    0x1.8p+1, 0x1p+2,
    // "range.min"
    0x1p+0, 0x1p+1, 0x1.8p+1,
    0x1p+2,
    // "range.scale"
    0x1p+0, 0x1p+1, 0x1.8p+1,
    0x1p+2,
    // "deviation.mean"
    0x1p+0, 0x1p+1, 0x1.8p+1,
    0x1p+2,
    // "deviation.scale"
    0x1p+0, 0x1p+1, 0x1.8p+1,
    0x1p+2,
    // "batch_norm.scale"
    0x1.ffbe835b3f59dp-1, 0x1.ffbe835b3f59dp-1, 0x1.ffbe835b3f59dp-1,
    0x1.ffbe835b3f59dp-1,
    // "batch_norm.shift"
    0x0p+0, 0x0p+0, 0x0p+0,
    0x0p+0,
}};
// NOLINTEND
