// Includes xtensor before tautnn, and is built without XTENSOR_USE_XSIMD.
#if __has_include(<xtensor/containers/xtensor.hpp>)
#include <xtensor/containers/xtensor.hpp>
#else
#include <xtensor/xtensor.hpp>
#endif
#include <tautnn/tautnn.hpp>

#ifdef XTENSOR_USE_XSIMD
#error "this file must be built without XTENSOR_USE_XSIMD"
#endif

/// Frees the other file's tensors, and hands back its own.
void replace_by_ones(tautnn::Dataset& data) {
  data = {xt::ones<float>({data.size(), std::size_t{33}}), data.y};
}

float sum_of_ones(
    const tautnn::Model<tautnn::Sequential<tautnn::Linear<33, 1, tautnn::NoBias>>>& model) {
  return model(xt::ones<float>({1, 33}))(0, 0);
}
