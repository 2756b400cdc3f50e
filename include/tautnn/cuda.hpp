// All of <tautnn/tautnn.hpp>, plus the Cuda back end. Compile with nvcc, and link with cuBLAS.
#pragma once

#include "tautnn/tautnn.hpp"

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
