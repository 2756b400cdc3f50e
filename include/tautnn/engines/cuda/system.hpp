// Chooses what stands behind Thrust's device: a GPU, or for tests the host.
#pragma once

#include <thrust/device_ptr.h>

#if THRUST_DEVICE_SYSTEM != THRUST_DEVICE_SYSTEM_CUDA
#include "tautnn/engines/cuda/host_system.hpp"
#elif defined(__CUDACC__)
#include "tautnn/engines/cuda/gpu_system.hpp"
#else
#error "tautnn: compile files that include <tautnn/cuda.hpp> with nvcc"
#endif
