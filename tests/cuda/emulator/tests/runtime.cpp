// Streams, copies, allocations and the log.
#include "cuda/emulator/log.hpp"
#include "cuda/emulator/tests/support.hpp"
#include "testing/allocations.hpp"

namespace emulator_checks {
namespace {

cudaStream_t stream_with(unsigned flags) {
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, flags) == cudaSuccess);
  return stream;
}

void queue_copy(int* to, const int* from, cudaStream_t stream) {
  cudaMemcpyAsync(to, from, sizeof(int), cudaMemcpyDefault, stream);
}

cudaMemoryType type_of(const void* pointer) {
  cudaPointerAttributes attributes{};
  cudaPointerGetAttributes(&attributes, pointer);
  return attributes.type;
}

TEST_CASE("a pageable source is read at the call, and a pinned one when the copy runs") {
  int pageable = 1, registered = 1, *pinned = nullptr;
  cudaMallocHost(&pinned, sizeof(int));
  cudaHostRegister(&registered, sizeof(int), cudaHostRegisterDefault);
  *pinned = 1;
  int* const device = allocate<int>(3);
  queue_copy(device, &pageable, nullptr);
  queue_copy(device + 1, pinned, nullptr);
  queue_copy(device + 2, &registered, nullptr);
  pageable = registered = *pinned = 2;
  CHECK(on_host(device, 3) == Integers{1, 2, 2});

  queue_copy(pinned, device, nullptr);
  CHECK(*pinned == 2);
  cudaStreamSynchronize(nullptr);
  CHECK(*pinned == 1);

  CHECK(type_of(&pageable) == cudaMemoryTypeUnregistered);
  CHECK(type_of(&registered) == cudaMemoryTypeHost);
  CHECK(type_of(pinned) == cudaMemoryTypeHost);
  CHECK(type_of(device + 2) == cudaMemoryTypeDevice);
  cudaHostUnregister(&registered);
  CHECK(type_of(&registered) == cudaMemoryTypeUnregistered);
}

TEST_CASE("the host sees managed memory change only when it waits") {
  int* managed = nullptr;
  cudaMallocManaged(&managed, sizeof(int));
  CHECK(type_of(managed) == cudaMemoryTypeManaged);
  *managed = 7;
  cudaMemsetAsync(managed, 0, sizeof(int));
  CHECK(*managed == 7);
  cudaFree(allocate<int>(1));
  CHECK(*managed == 0);
}

/// Passes a 5 from one stream to another, and gives what arrives.
int handed_over(cudaStream_t first, cudaStream_t second, bool with_event = false) {
  int* const values = on_device<int>({5, 0, 0});
  cudaDeviceSynchronize();
  queue_copy(values + 1, values, first);
  if (with_event) {
    cudaEvent_t event = nullptr;
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    cudaEventRecord(event, first);
    cudaStreamWaitEvent(second, event);
    cudaEventDestroy(event);
  }
  queue_copy(values + 2, values + 1, second);
  cudaDeviceSynchronize();
  return on_host(values + 2, 1)[0];
}

TEST_CASE("streams keep the order that CUDA promises, and no other") {
  cudaStream_t blocking = stream_with(cudaStreamDefault);
  cudaStream_t apart = stream_with(cudaStreamNonBlocking);
  CHECK(handed_over(apart, apart) == 5);
  CHECK(handed_over(blocking, cudaStreamLegacy) == 5);
  CHECK(handed_over(nullptr, blocking) == 5);
  CHECK(handed_over(apart, blocking, true) == 5);
  CHECK(handed_over(apart, nullptr) == 0);
  CHECK(handed_over(nullptr, apart) == 0);
  CHECK(handed_over(blocking, stream_with(cudaStreamDefault)) == 0);

  cudaStreamDestroy(apart);
  check_fault([&] { cudaStreamSynchronize(apart); }, {"dead stream", "cudaStreamSynchronize"});
}

TEST_CASE("wrong copies and frees") {
  int host[2] = {}, *const device = zeros(2);
  check_fault([&] { cudaMemcpy(host, device, 4, cudaMemcpyHostToDevice); }, {"wrong direction"});
  check_fault([&] { cudaMemcpy(device, host, 4, cudaMemcpyDeviceToHost); }, {"wrong direction"});
  check_fault([&] { cudaMemcpy(device, host, 4, cudaMemcpyDeviceToDevice); }, {"the source"});
  check_fault([&] { cudaMemcpy(device + 1, host, 8, cudaMemcpyDefault); }, {"out of bounds"});
  check_fault([&] { cudaMemcpy(device + 1, device, 5, cudaMemcpyDefault); }, {"overlap"});
  check_fault([&] { cudaMemsetAsync(host, 0, 4); }, {"host pointer", "cudaMemsetAsync"});
  check_fault([&] { cudaFree(device + 1); }, {"not the start"});
  check_fault([&] { cudaFreeHost(device); }, {"not memory that this function frees"});
  cudaFree(device);
  check_fault([&] { cudaFree(device); }, {"freed twice"});
}

TEST_CASE("too much memory is an error, and no fault") {
  void* memory = nullptr;
  CHECK(cudaMalloc(&memory, std::size_t{1} << 40) == cudaErrorMemoryAllocation);
  CHECK(cudaGetLastError() == cudaErrorMemoryAllocation);
  CHECK(cudaGetLastError() == cudaSuccess);
}

TEST_CASE("a reset ends memory and streams") {
  int* const old = zeros(1);
  cudaStream_t stream = stream_with(cudaStreamDefault);
  cudaDeviceReset();
  CHECK(cudaFree(old) == cudaErrorInvalidValue);
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);
  CHECK(on_host(on_device<int>({4}), 1)[0] == 4);
  check_fault([&] { on_host(old, 1); }, {"use of freed memory"});
  check_fault([&] { cudaStreamDestroy(stream); }, {"dead stream"});
}

TEST_CASE("the log has each operation, and the heap's count has none") {
  cudaStream_t stream = stream_with(cudaStreamDefault);
  const auto work = [&] {
    int host = 1, *device = nullptr;
    cudaMalloc(&device, 2 * sizeof(int));
    queue_copy(device, &host, stream);
    queue_copy(device + 1, device, nullptr);
    cudaMemsetAsync(device, 0, sizeof(int), stream);
    queue_copy(&host, device, stream);
    cudaFree(device);
  };
  const std::vector<emulator::Operation> log = emulator::operations_in(work);
  std::vector<emulator::Kind> kinds(log.size());
  for (std::size_t i = 0; i < log.size(); ++i) kinds[i] = log[i].kind;
  using enum emulator::Kind;
  CHECK(kinds == std::vector{allocation, upload, copy, fill, download, wait, wait, release});
  CHECK(log.at(1).stream != 0);
  CHECK(log.at(2).stream == 0);
  CHECK(testing::allocations_in(work) == 0);
  CHECK(testing::allocations_in([] { return zeros(1); }) == 1);
}

}  // namespace
}  // namespace emulator_checks
