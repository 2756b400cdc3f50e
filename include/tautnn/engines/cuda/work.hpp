// How a primitive is cut into launches. Each kind of work has one main launch, which it can share
// with other work: `start()` queues what must come before that and describes it, and `finish()`
// queues what must follow.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tautnn/engines/cuda/blas.hpp"
#include "tautnn/engines/cuda/memory.hpp"
#include "tautnn/engines/cuda/self_contained.hpp"
#include "tautnn/engines/cuda/threads.hpp"
#include "tautnn/formulas/aliasing.hpp"
#include "tautnn/support/rounding.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

using device_thread::Each;
using device_thread::Threads;

// These limits keep a thread's loop at about the time of a launch. They are estimates: no GPU has
// timed them.
inline constexpr std::size_t deepest_in_threads = 128, most_multiply_adds_in_threads = 1U << 22;
inline constexpr std::size_t terms_per_thread = 32, most_terms_in_one_round = 256;

/// A gradient that nothing needs.
struct NoWork {
  static Threads<device_thread::Idle> start() { return {}; }
  static void finish() {}
};

template <class... Assignments>
struct ElementWork {
  Pack<Assignments...> assignments;

  Threads<device_thread::Assign<Assignments...>> start() const {
    device_thread::expect_self_contained<typename Assignments::Source...>();
    const auto& first = get<0>(assignments).matrix;
    return {ops::times(first.rows, first.columns), {assignments}};
  }
  static void finish() {}
};

/// The threads that apply the rest of the formula compute a small product themselves. A large one
/// goes to cuBLAS first.
template <class A>
struct ProductWork {
  A a;

  Threads<device_thread::Multiply<A>> start() const {
    device_thread::expect_self_contained<typename A::Source>();
    const std::size_t size = ops::times(a.matrix.rows, a.matrix.columns),
                      depth = ops::product_in(a.formula).left.columns();
    if (depth <= deepest_in_threads && size * depth <= most_multiply_adds_in_threads)
      return {size, {a, false}};
    const A rest = ops::with_destination_kept(a, copy_of);
    gemm(a);
    return {ops::is_bare_product<typename A::Source> ? 0 : size, {rest, true}};
  }
  static void finish() {}

 private:
  using T = typename A::Element;

  static thrust::device_ptr<T> copy_of(thrust::device_ptr<T> values, std::size_t size) {
    const auto copy = room_for<T, Room::destination>(size);
    Memory::copy(values, size, copy);
    return copy;
  }
};

/// Rounds in a fixed buffer, since thrust::reduce would allocate, wait, and return its result to
/// the host. Only one reduction can be between its start and its finish.
template <class Join, class Terms, class T>
struct ReductionWork {
  static constexpr std::size_t most_partial_results = std::size_t{1} << 18;

  Terms terms;
  std::size_t results, length;
  T* to;
  std::size_t stride;
  bool adds;

  Threads<device_thread::Reduce<Join, Terms, T>> start() const {
    if (parts() == 1) return {results, {terms, results, length, 1, to, stride, adds}};
    return {parts() * results, {terms, results, length, parts(), partial_results(), 1, false}};
  }

  void finish() const {
    if (parts() == 1) return;
    const ReductionWork<Join, device_thread::StoredTerms<T>, T> next{
        {partial_results(), results}, results, parts(), to, stride, adds};
    const auto threads = next.start();
    for_each_index(threads.count, threads.body);
    next.finish();
  }

 private:
  std::size_t parts() const {
    // The terms of a single result lie together, so most of them come from the cache.
    if (length <= (results == 1 ? most_terms_in_one_round : 2 * terms_per_thread)) return 1;
    return std::max<std::size_t>(
        std::min(divide_up(length, terms_per_thread), most_partial_results / results), 1);
  }

  static T* partial_results() {
    return room_for<T, Room::partial_results>(most_partial_results).get();
  }
};

template <class Join, Each Result, class A>
auto reduction_work(const A& a) {
  device_thread::expect_self_contained<typename A::Source>();
  const auto round = device_thread::whole_reduction<Join, Result>(a);
  return ReductionWork<Join, decltype(round.terms), typename A::Element>{
      round.terms, round.results, round.length, round.to, round.stride, round.adds};
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device
