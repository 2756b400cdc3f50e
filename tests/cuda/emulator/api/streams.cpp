// The runtime's functions for streams and events.
#include "cuda/emulator/api/context.hpp"

using namespace emulator;

extern "C" {

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return serve(__func__, [&](Context& context) {
    if (flags != cudaStreamDefault && flags != cudaStreamNonBlocking) fail("unknown flags ", flags);
    *stream = context.stream_handles.add(&context.streams.add(flags == cudaStreamDefault));
  });
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

/// Work that is queued still runs.
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return serve(__func__, [&](Context& context) { context.stream_handles.remove(stream); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return serve(__func__, [&](Context& context) { context.wait_for(context.stream(stream)); });
}

/// Unique in the whole program, so the legacy stream has a new one after a reset.
cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return serve(__func__, [&](Context& context) {
    *id = (context.resets + 1) << 32 | context.stream(stream).id;
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return serve(__func__, [&](Context& context) {
    if ((flags & ~unsigned{cudaEventDisableTiming}) != 0) fail("unknown flags ", flags);
    *event = context.events.add({&context.streams.legacy(), 0});
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return serve(__func__, [&](Context& context) { context.events.remove(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle) {
  return serve(__func__, [&](Context& context) {
    Stream& stream = context.stream(handle);
    context.streams.enqueue(stream, nullptr);
    context.events.at(event) = stream.end();
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return serve(__func__, [&](Context& context) { context.wait_for(context.events.at(event)); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return serve(__func__, [&](Context& context) {
    if (flags != 0) fail("unknown flags ", flags);
    context.streams.enqueue(context.stream(stream), nullptr, {context.events.at(event)});
  });
}
}
