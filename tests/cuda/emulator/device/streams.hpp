// Queues of work, which runs as late as CUDA allows: only when the host waits for it.
// So a missing wait, or missing order between streams, shows as a stale or uninitialised value.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <vector>

namespace emulator {

struct Stream;

/// The first `count` pieces of work in a stream.
struct Position {
  Stream* stream = nullptr;
  std::size_t count = 0;
};

struct Stream {
  struct Work {
    std::function<void()> run;
    std::vector<Position> after;
  };

  /// 0 for the legacy stream.
  std::size_t id = 0;
  /// Whether it keeps in order with the legacy stream.
  bool is_blocking = true;
  std::deque<Work> queue{};
  std::size_t finished = 0;

  Position end() { return {this, finished + queue.size()}; }
};

class Streams {
 public:
  Stream& legacy() { return all_.front(); }
  Stream& add(bool is_blocking) { return all_.emplace_back(Stream{all_.size(), is_blocking}); }

  void enqueue(Stream& stream, std::function<void()> work, std::vector<Position> after = {});
  void run_until(Position position);
  /// Starts with the stream that was used last, which is the order least likely to be assumed.
  void run_all();

 private:
  std::deque<Stream> all_{1};
  /// Those with queued work, in the order of their last use.
  std::vector<Stream*> busy_;
};

}  // namespace emulator
