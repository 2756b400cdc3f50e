// All of <tautnn/tautnn.hpp>, plus the Cuda back end. Compile with nvcc, and link with cuBLAS.
#pragma once

// nvcc warns of a loop over no tensors, in a network that has none.
#ifdef __NVCC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 186
#endif
#include "tautnn/tautnn.hpp"
#ifdef __NVCC__
#pragma nv_diagnostic pop
#endif

#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include "tautnn/backends/cuda/backend.hpp"
#include "tautnn/data/cuda_loader.hpp"
#include "tautnn/fit/cuda_feed.hpp"
#include "tautnn/hosted/cuda/batches.hpp"
#include "tautnn/hosted/cuda/run.hpp"

#pragma pop_macro("max")
#pragma pop_macro("min")
