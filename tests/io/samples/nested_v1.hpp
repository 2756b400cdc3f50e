// Written by tautnn::export_header, for a tautnn::View of the same network. Do not edit.
// clang-format off
// NOLINTBEGIN
#pragma once

#include <tautnn/core.hpp>

inline constexpr tautnn::ExportedWeights<1, 0x1eea53627fd37aaU, float, 104> nested_v1{{
    // "body.0.weight"
    0x1.9a7afp-2F, 0x1.741bap-4F, -0x1.1640c6p-2F, 0x1.fd51b6p-5F, -0x1.bc65e8p-3F,
    -0x1.f9ec0ep-2F, 0x1.b3402cp-3F, 0x1.74360cp-2F, -0x1.c82558p-5F, 0x1.0ffc2ep-1F,
    -0x1.19a41ap-6F, 0x1.353e28p-3F,
    // "body.0.bias"
    0x1.1a2428p-2F, -0x1.cb755ep-4F, 0x1.0a60b8p-3F, -0x1.8b739p-3F,
    // "body.1.0.weight"
    0x1.db4638p-1F, 0x1.39f988p+0F, 0x1.2cff24p+0F, 0x1.adacep-1F,
    // "body.1.0.bias"
    -0x1.02503ap-4F, 0x1.557c64p-3F, -0x1.15c24ep-5F, -0x1.481c14p-3F,
    // "blocks.0.weight"
    0x1.1dc158p-8F, -0x1.281ec8p-2F, -0x1.69b87ap-2F, -0x1.5f189p-2F, -0x1.82639cp-4F,
    -0x1.f230d2p-2F, -0x1.742648p-9F, 0x1.8bf5f8p-2F, 0x1.175de4p-1F, -0x1.08de5ep-3F,
    0x1.d42ec2p-2F, -0x1.cb0a74p-6F, 0x1.e49594p-3F, -0x1.ee6248p-3F, 0x1.9371e2p-2F,
    0x1.6abedap-2F,
    // "blocks.0.bias"
    0x1.9a2abp-3F, -0x1.15262cp-1F, -0x1.68739ap-1F, -0x1.e80808p-6F,
    // "blocks.1.weight"
    0x1.f6365p-2F, 0x1.bbe4fap-2F, -0x1.56d72p-2F, 0x1.e62bfcp-7F, -0x1.1f320cp-3F,
    -0x1.2e56d4p-3F, 0x1.720d2p-2F, -0x1.2be106p-2F, 0x1.6329bp-2F, 0x1.d23622p-2F,
    -0x1.ce423cp-3F, -0x1.6134d8p-1F, -0x1.1404fep-3F, 0x1.853b58p-3F, 0x1.6ec13cp-3F,
    -0x1.6b1b68p-2F,
    // "blocks.1.bias"
    0x1.0faffcp-2F, -0x1.2e29bcp-3F, 0x1.bf6e98p-2F, 0x1.303334p-1F,
    // "norm.weight"
    0x1.8d73acp-1F, 0x1.dd3eecp-1F, 0x1.a8b1eep-1F, 0x1.d9edd6p-1F,
    // "norm.bias"
    -0x1.dab722p-3F, 0x1.4faee4p-4F, 0x1.403228p-3F, 0x1.8035d4p-3F,
    // "head.weight"
    0x1.5d4174p-6F, -0x1.923fdep-4F, -0x1.4b4d2p-2F, 0x1.dcbb9ap-3F, 0x1.a6b8fcp-4F,
    0x1.26d0ep-3F, 0x1.3d62c4p-3F, 0x1.ae0bf2p-2F,
    // "body.1.0.running_mean"
    0x1.101b4ap-2F, -0x1.7e3d62p-1F, -0x1.5316ep-7F, -0x1.c595dep-3F,
    // "body.1.0.running_var"
    0x1.3830f6p-1F, 0x1.cdaac2p-1F, 0x1.33fcbep-1F, 0x1.3a702ep-1F,
    // "body.1.0.num_batches_tracked"
    0x0p+0F, 0x1.4p+2F,
    // "scaler.min"
    -0x1p+0F, 0x0p+0F, 0x1p+1F,
    // "scaler.scale"
    0x1p+1F, 0x1p+2F, 0x1p-1F,
    // "body.1.0.scale"
    0x1.3052ccp+0F, 0x1.4aa54ap+0F, 0x1.8415b6p+0F, 0x1.12242p+0F,
    // "body.1.0.shift"
    -0x1.840c78p-2F, 0x1.218882p+0F, -0x1.2a7ee6p-6F, 0x1.3b3cacp-4F,
}};

inline constexpr std::array<const char*, 3> nested_v1_feature_names{
    "a",
    "b",
    "c",
};

inline constexpr std::array<const char*, 1> nested_v1_target_names{
    "kind",
};

inline constexpr std::array<const char*, 2> nested_v1_class_names{
    "say \042\303\274\042\134",
    "caf\351",
};
// NOLINTEND
