#include "cuda/emulator/device/streams.hpp"

#include <utility>

namespace emulator {

void Streams::enqueue(Stream& stream, std::function<void()> work, std::vector<Position> after) {
  std::erase(busy_, &stream);
  for (Stream* other : busy_) {
    const bool either_is_legacy = &stream == &legacy() || other == &legacy();
    if (either_is_legacy && stream.is_blocking && other->is_blocking) after.push_back(other->end());
  }
  busy_.push_back(&stream);
  stream.queue.push_back({std::move(work), std::move(after)});
}

void Streams::run_until(Position position) {
  Stream& stream = *position.stream;
  while (stream.finished < position.count) {
    const Stream::Work& work = stream.queue.front();
    for (const Position earlier : work.after) run_until(earlier);
    if (work.run) work.run();
    stream.queue.pop_front();
    ++stream.finished;
    if (stream.queue.empty()) std::erase(busy_, &stream);
  }
}

void Streams::run_all() {
  while (!busy_.empty()) run_until(busy_.back()->end());
}

}  // namespace emulator
