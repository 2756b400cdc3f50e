// All of <tautnn/tautnn.hpp>, plus the Cuda back end. Compile with nvcc, and link with cuBLAS.
#pragma once

#include "tautnn/tautnn.hpp"

#include "tautnn/support/macros/hide.hpp"

#include "tautnn/backends/cuda/backend.hpp"
#include "tautnn/data/cuda_loader.hpp"
#include "tautnn/fit/cuda_feed.hpp"
#include "tautnn/hosted/cuda/batches.hpp"
#include "tautnn/hosted/cuda/run.hpp"

#include "tautnn/support/macros/restore.hpp"
