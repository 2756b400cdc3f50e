// All of <tautnn/tautnn.hpp>, plus the Cuda back end. Compile with nvcc, and link with cuBLAS.
#pragma once

#include "tautnn/tautnn.hpp"

#include "tautnn/support/macros/hide.hpp"

#include "tautnn/cuda/batches.hpp"
#include "tautnn/cuda/feed.hpp"
#include "tautnn/cuda/loader.hpp"
#include "tautnn/cuda/training.hpp"
#include "tautnn/cuda/view.hpp"
#include "tautnn/engines/cuda/backend.hpp"

#include "tautnn/support/macros/restore.hpp"
