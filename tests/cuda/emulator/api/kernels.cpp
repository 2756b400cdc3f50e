// The runtime's functions for kernels, most of which only nvcc's generated code calls.
#include <utility>

#include "cuda/emulator/api/context.hpp"
#include "cuda/emulator/device/launch.hpp"

namespace emulator {
namespace {

const Program& program_of(Context& context, const void* kernel) {
  if (const auto found = context.programs.find(kernel); found != context.programs.end())
    return found->second;
  const Symbol& symbol = context.symbol(kernel);
  return context.programs[kernel] = decode(context.module_of(symbol), symbol.name);
}

cudaError_t launch_kernel(const void* kernel, const Geometry& geometry, void** arguments,
                          cudaStream_t handle) {
  return serve("a launch", [&](Context& context) {
    const Program& program = program_of(context, kernel);
    Stream& stream = context.stream(handle);
    const auto entry = context.note(Kind::kernel, stream, bytes_of(geometry));
    if (entry) {
      entry->name = program.name;
      entry->local_bytes = program.local_bytes;
    }
    context.enqueue(stream, [&context, entry, launch = Launch{program, geometry, arguments}] {
      const std::vector<std::byte> used = launch.run(context.memory, context.clock);
      if (entry) entry->arguments.insert(entry->arguments.end(), used.begin(), used.end());
    });
  });
}

void register_symbol(void** handle, const void* host_address, const char* name) {
  const auto* const fatbin = static_cast<const void*>(handle);
  with_context("start-up",
               [&](Context& context) { context.symbols[host_address] = {fatbin, name}; });
}

/// What `<<<...>>>` holds, until the kernel's stub takes it. Arguments may launch kernels too.
struct Configuration {
  Geometry geometry;
  cudaStream_t stream = nullptr;
};
constexpr std::size_t deepest_launch = 8;
thread_local Configuration configurations[deepest_launch];
thread_local std::size_t launch_depth = 0;

}  // namespace
}  // namespace emulator

using namespace emulator;

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): CUDA's names.
extern "C" {

void** __cudaRegisterFatBinary(void* fatbin) {
  watch_for_exit();
  return static_cast<void**>(fatbin);
}

void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
char __cudaInitModule(void**) { return 1; }

void __cudaRegisterFunction(void** fatbin, const char* stub, char*, const char* name, int, uint3*,
                            uint3*, dim3*, dim3*, int*) {
  register_symbol(fatbin, stub, name);
}

void __cudaRegisterVar(void** fatbin, char* variable, char*, const char* name, int, std::size_t,
                       int, int) {
  register_symbol(fatbin, variable, name);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes,
                                     cudaStream_t stream) {
  return serve("a launch", [&](Context&) {
    if (launch_depth == deepest_launch) fail("launches are nested too deeply");
    configurations[launch_depth++] = {{grid, block, shared_bytes}, stream};
  });
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes,
                                       void* stream) {
  return serve("a launch", [&](Context&) {
    if (launch_depth == 0) fail("a kernel is called without <<<...>>>");
    const Configuration& configuration = configurations[--launch_depth];
    *grid = configuration.geometry.grid;
    *block = configuration.geometry.block;
    *shared_bytes = configuration.geometry.dynamic_shared_bytes;
    *static_cast<cudaStream_t*>(stream) = configuration.stream;
  });
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
  *kernel = static_cast<cudaKernel_t>(const_cast<void*>(stub));
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                               std::size_t shared_bytes, cudaStream_t stream) {
  return launch_kernel(kernel, {grid, block, shared_bytes}, arguments, stream);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* options, const void* kernel,
                                void** arguments) {
  if (options->numAttrs > 0)
    serve(__func__, [](Context&) { fail("launch attributes are not modelled"); });
  return launch_kernel(kernel, {options->gridDim, options->blockDim, options->dynamicSmemBytes},
                       arguments, options->stream);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return serve(__func__, [&](Context& context) {
    const Program& program = program_of(context, kernel);
    *attributes = {};
    attributes->ptxVersion = attributes->binaryVersion = 75;
    attributes->localSizeBytes = program.local_bytes;
    attributes->sharedSizeBytes = program.shared_bytes;
    attributes->maxThreadsPerBlock = static_cast<int>(program.most_threads);
  });
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
