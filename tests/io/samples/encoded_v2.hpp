// Written by tautnn::export_header, for a tautnn::View of the same network. Do not edit.
// clang-format off
// NOLINTBEGIN
#pragma once

#include <tautnn/core.hpp>

inline constexpr tautnn::ExportedWeights<2, 0x1d731fcf1d731fcfU, float, 8> encoded{{
    // "0.fill"
    0x1p+1F, 0x1.555556p-2F, 0x1.555556p-1F, 0x0p+0F, 0x1.555556p-2F,
    0x1p+0F, 0x1p-1F, 0x0p+0F,
}};

inline constexpr std::array<const char*, 7> encoded_feature_names{
    "size",
    "colour=\042red\042\077",
    "colour=caf\351",
    "zip",
    "ripe",
    "picked",
    "opens",
};

inline constexpr std::array<const char*, 1> encoded_target_names{
    "y",
};

inline constexpr std::array<const char*, 2> encoded_class_names{
    "p",
    "q",
};

inline constexpr std::array<std::string_view, 2> encoded_categories_1{{
    {"\042red\042\077", 6},
    {"caf\351", 4},
}};

inline constexpr std::array<std::string_view, 2> encoded_categories_2{{
    {"10", 2},
    {"20", 2},
}};

inline constexpr tautnn::ExportedEncoding<6> encoded_encoding{{{
    {{"size", 4}, tautnn::ColumnKind::number, 0, {}, 0},
    {{"colour", 6}, tautnn::ColumnKind::one_hot, 1, encoded_categories_1, 0},
    {{"zip", 3}, tautnn::ColumnKind::index, 3, encoded_categories_2, 0},
    {{"ripe", 4}, tautnn::ColumnKind::boolean, 4, {}, 0},
    {{"picked", 6}, tautnn::ColumnKind::date, 5, {}, -314539200},
    {{"opens", 5}, tautnn::ColumnKind::time, 6, {}, 0},
}}, false, 0x0p+0};
// NOLINTEND
