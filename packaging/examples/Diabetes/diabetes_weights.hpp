// Written by tautnn::export_header, for a tautnn::View of the same network. Do not edit.
// clang-format off
// NOLINTBEGIN
#pragma once

#include <tautnn/core.hpp>

inline constexpr tautnn::ExportedWeights<2, 0xaa0efca0aa0efca0U, float, 237> diabetes_weights{{
    // "1.weight"
    0x1.6adda6p-2F, -0x1.83e24p-2F, 0x1.fb475cp-4F, 0x1.4ea1cep-3F, -0x1.300bdp-2F,
    -0x1.176e14p-3F, -0x1.3635a6p-2F, 0x1.e9243cp-3F, -0x1.4ec712p-2F, -0x1.d7e1f6p-3F,
    0x1.33336ep-2F, -0x1.3bbb38p-2F, 0x1.12db2cp-1F, -0x1.ca0d1ap-3F, 0x1.f7f0cep-2F,
    0x1.fa99fcp-3F, 0x1.e906f4p-2F, 0x1.0e6eb2p-1F, -0x1.3a69e4p-2F, -0x1.9cef3cp-2F,
    -0x1.de2ddp-4F, -0x1.b28ebap-2F, 0x1.de6b3cp-2F, 0x1.b3fcb8p-3F, -0x1.c1c6dp-3F,
    -0x1.d87714p-3F, 0x1.02955cp-4F, 0x1.ecd074p-3F, -0x1.76f9c6p-3F, -0x1.1b7bf6p-2F,
    -0x1.1efd68p-5F, -0x1.1b9b3ap-2F, 0x1.afe03p-3F, 0x1.8224b2p-3F, -0x1.1313fcp-2F,
    0x1.968642p-3F, 0x1.6b96cep-2F, -0x1.74d882p-3F, -0x1.05251ap-3F, 0x1.5f4bdap-5F,
    0x1.3f8998p-5F, -0x1.746f64p-3F, -0x1.db91fp-4F, -0x1.1c980cp-11F, -0x1.2c290ep-5F,
    0x1.03f5acp-2F, -0x1.0235bp-2F, -0x1.179372p-2F, 0x1.255d4p-3F, -0x1.82641p-3F,
    0x1.cac7cap-5F, -0x1.80172ap-3F, -0x1.77911ep-2F, -0x1.cd9246p-3F, 0x1.0befaap-2F,
    -0x1.91649cp-4F, -0x1.a5f1fp-3F, 0x1.403a1cp-3F, 0x1.d4865cp-4F, 0x1.75050cp-2F,
    0x1.868372p-4F, -0x1.bf412cp-2F, -0x1.4c939p-2F, -0x1.ff97f2p-5F, 0x1.789ffep-2F,
    0x1.4f8a8ap-2F, -0x1.0c63ap-1F, -0x1.f1d10ap-4F, -0x1.171d5p-2F, 0x1.f11c68p-3F,
    0x1.5d6fe2p-2F, 0x1.16aeaap-2F, 0x1.b8976ep-3F, -0x1.91b7ap-2F, -0x1.881b56p-2F,
    0x1.14017cp-6F, 0x1.5cd502p-4F, 0x1.7785dp-3F, -0x1.68b404p-6F, -0x1.f3f4dep-2F,
    0x1.0df1ap-3F, -0x1.8c162cp-3F, -0x1.f81918p-4F, -0x1.09344ep-5F, 0x1.16ee88p-4F,
    -0x1.b0c386p-2F, 0x1.c6b9acp-2F, -0x1.0ac9c4p-2F, -0x1.7c2d24p-3F, 0x1.f5e106p-5F,
    -0x1.fcf1bap-2F, 0x1.7c0f7p-2F, -0x1.cd0b62p-2F, -0x1.5bc34p-1F, -0x1.7ffdcep-4F,
    -0x1.555cf4p-4F,
    // "1.bias"
    0x1.799e7cp-6F, 0x1.f6068cp-2F, 0x1.5686eap-3F, 0x1.047a14p-2F, -0x1.1fe9b2p-5F,
    0x1.36c76ep-4F, -0x1.38c6e4p-4F, 0x1.3b22e8p-3F, 0x1.054d1ep-4F, 0x1.1d7fcp-4F,
    0x1.025b42p-2F, 0x1.391c04p-3F,
    // "3.weight"
    0x1.a590c8p-2F, -0x1.bf2a5p-4F, 0x1.91763ep-6F, -0x1.a1ba5p-4F, -0x1.80b046p-3F,
    -0x1.5cc2d2p-3F, 0x1.90ecc4p-2F, 0x1.ce20fp-6F, 0x1.c09fe6p-3F, 0x1.3576a6p-2F,
    0x1.955df6p-5F, 0x1.504daep-2F, 0x1.076ddcp-2F, 0x1.8fc8cep-3F, -0x1.8de62p-4F,
    0x1.a6b3c6p-4F, 0x1.435bcap-2F, 0x1.707fcep-4F, -0x1.ad5968p-6F, -0x1.3d573ap-2F,
    0x1.75187ep-3F, -0x1.330192p-3F, 0x1.29502ap-5F, 0x1.a38cdp-3F, 0x1.196b1ap-2F,
    -0x1.c04758p-4F, -0x1.90daf4p-3F, -0x1.16a84ep-4F, -0x1.7e6beap-3F, 0x1.14c81p-3F,
    0x1.399e1ep-2F, 0x1.6d5d28p-3F, 0x1.a54056p-2F, -0x1.e76188p-2F, 0x1.49af1p-4F,
    -0x1.bfb018p-3F, -0x1.d0ec58p-4F, -0x1.decb9ap-6F, 0x1.1a8a3cp-2F, 0x1.a5dad8p-4F,
    0x1.ee5bd2p-4F, -0x1.554f84p-2F, -0x1.3249b8p-2F, -0x1.558434p-4F, 0x1.005028p-3F,
    -0x1.006bcp-1F, 0x1.a3c2e8p-2F, -0x1.2b8b6ep-3F, -0x1.3b5ebcp-3F, 0x1.ccdcecp-2F,
    0x1.1b951ep-1F, 0x1.8baf98p-3F, 0x1.00a1e8p-1F, 0x1.bd102ep-3F, 0x1.9f2154p-4F,
    0x1.16ce64p-1F, -0x1.2082a2p-2F, 0x1.8cc2d6p-2F, -0x1.366d94p-3F, -0x1.a7e3a2p-3F,
    0x1.0b0b46p-2F, 0x1.70d0ecp-2F, -0x1.16fcdcp-5F, 0x1.147ca8p-2F, -0x1.e35578p-3F,
    0x1.06a7bap-2F, 0x1.cd1f72p-6F, 0x1.cd5304p-2F, 0x1.ad507ep-2F, 0x1.07740ep-2F,
    -0x1.2b012ap-3F, -0x1.249b42p-4F, -0x1.377d72p-7F, 0x1.56afa8p-3F, -0x1.9a02aap-6F,
    0x1.8b613ap-2F, 0x1.dde86ep-5F, 0x1.800d78p-2F, -0x1.63c094p-2F, 0x1.2799dep-3F,
    0x1.ad5ad2p-2F, 0x1.ab9bf2p-4F, 0x1.7a8fb6p-3F, -0x1.54c10cp-4F, 0x1.e97256p-5F,
    -0x1.23771cp-3F, 0x1.74ecf4p-3F, -0x1.11cebcp-1F, -0x1.cb10a6p-3F, 0x1.18f19p-5F,
    -0x1.0cfe16p-2F, 0x1.2ac4fp-3F, -0x1.b92304p-3F, 0x1.944152p-2F, 0x1.8187f4p-5F,
    -0x1.381de4p-2F,
    // "3.bias"
    0x1.ba5fdcp-5F, -0x1.48340cp-6F, -0x1.407e9p-4F, 0x1.5622ccp-4F, 0x1.7abbacp-3F,
    -0x1.17faf2p-4F, 0x1.2d0d8cp-2F, 0x1.33e3e8p-3F,
    // "5.weight"
    0x1.02fe2ap-1F, -0x1.2c8498p-1F, -0x1.095466p-2F, -0x1.5206c8p-2F, -0x1.e51c04p-2F,
    -0x1.01f86ep-1F, 0x1.d26466p-2F, -0x1.47818cp-1F,
    // "5.bias"
    -0x1.ed2e74p-5F,
    // "0.mean"
    0x1.f18618p+1F, 0x1.e1fcf4p+6F, 0x1.159e7ap+6F, 0x1.4d924ap+4F, 0x1.472p+6F,
    0x1.009ddep+5F, 0x1.e0d3d2p-2F, 0x1.0a33dp+5F,
    // "0.scale"
    0x1.afbe46p+1F, 0x1.f4d6f4p+4F, 0x1.2bb19ap+4F, 0x1.00d088p+4F, 0x1.ce2168p+6F,
    0x1.eabb9ep+2F, 0x1.47fae4p-2F, 0x1.7afaaep+3F,
}};

inline constexpr tautnn::ExportedEncoding<8> diabetes_weights_encoding{{{
    {{"", 0}, tautnn::ColumnKind::number, 0, {}, 0},
    {{"", 0}, tautnn::ColumnKind::number, 1, {}, 0},
    {{"", 0}, tautnn::ColumnKind::number, 2, {}, 0},
    {{"", 0}, tautnn::ColumnKind::number, 3, {}, 0},
    {{"", 0}, tautnn::ColumnKind::number, 4, {}, 0},
    {{"", 0}, tautnn::ColumnKind::number, 5, {}, 0},
    {{"", 0}, tautnn::ColumnKind::number, 6, {}, 0},
    {{"", 0}, tautnn::ColumnKind::number, 7, {}, 0},
}}, false, 0x0p+0};
// NOLINTEND
