// Every primitive as Thrust calls that neither allocate nor wait, and large products in cuBLAS.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tautnn/engines/cuda/work.hpp"
#include "tautnn/formulas/unfolding.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::device {

struct Engine {
  static constexpr bool shares_launches = true;

  /// Device memory. While it is not zero, the device skips element-wise work.
  const std::uint64_t* blocked = nullptr;

  template <class... Assignments>
  void map(const Assignments&... assignments) const {
    run(ElementWork<Assignments...>{pack(assignments...)});
  }

  template <class A>
  void multiply(const A& a) const {
    if constexpr (ops::is_bare_product<typename A::Source>)
      gemm(a);
    else
      run(ProductWork<A>{a});
  }

  template <ops::OverWindows A>
  void multiply(const A& a) const {
    const auto pieces =
        ops::unfolding<most_unfolded>(*this, a, room_for<typename A::Element, Room::windows>);
    if constexpr (ops::LeftFactor<A>::transposed)
      pieces.correlate(0, a.formula.left.count());
    else
      pieces.convolve();
  }

  template <class A>
  void multiply_each(std::size_t count, const A& a) const {
    launch(count * a.matrix.rows * a.matrix.columns, device_thread::MultiplyEach<A>{a});
  }

  template <class A>
  void gather(const A& a) const {
    map(a);
  }

  template <class Target, class Indices, class Source>
  void scatter(const Target& target, const Indices& indices, const Source& source) const {
    using device_thread::raw;
    const device_thread::Scatter<decltype(raw(target)), decltype(raw(indices)),
                                 decltype(raw(source))>
        body{raw(target), raw(indices), raw(source)};
    launch(std::min<std::size_t>(+body.groups, target.rows) * source.columns, body);
  }

  template <class A>
  void sum_columns(const A& a) const {
    run(reduction_work<ops::Sum, Each::column>(a));
  }

  template <class Join, class A>
  void reduce_rows(Join, const A& a) const {
    run(reduction_work<Join, Each::row>(a));
  }

  template <class A>
  void total(const A& a) const {
    run(reduction_work<ops::Sum, Each::matrix>(a));
  }

  template <class T, class Function>
  void generate(thrust::device_ptr<T> to, std::size_t size, const Function& function) const {
    device_thread::expect_self_contained<Function>();
    launch(size, device_thread::Generate<T, Function>{to.get(), function});
  }

  template <class... Jobs>
  void at_once(const Jobs&... jobs) const {
    static_assert((std::size_t{Jobs::kind != ops::JobKind::assign} + ...) <= 1);
    run_together(work_of(jobs)...);
  }

 private:
  /// So many elements of a convolution's windows are enough to keep the device busy.
  static constexpr std::size_t most_unfolded = std::size_t{1} << 24;

  template <ops::JobKind Kind, class D, class E>
  static auto work_of([[maybe_unused]] const ops::Job<Kind, D, E>& job) {
    if constexpr (!ops::is_wanted<D>) {
      return NoWork{};
    } else if constexpr (auto a = assignment(job.target, job.formula);
                         Kind != ops::JobKind::assign) {
      constexpr Each result = Kind == ops::JobKind::total ? Each::matrix : Each::column;
      return reduction_work<ops::Sum, result>(a);
    } else if constexpr (decltype(a)::Source::products > 0) {
      return ProductWork<decltype(a)>{a};
    } else {
      return ElementWork<decltype(a)>{pack(a)};
    }
  }

  template <class Work>
  void run(const Work& work) const {
    const auto threads = work.start();
    launch(threads.count, threads.body);
    work.finish();
  }

  template <class... Works>
  void run_together(const Works&... works) const {
    const device_thread::Together<decltype(works.start())...> all{pack(works.start()...)};
    launch(all.count(), all);
    (works.finish(), ...);
  }

  template <class Body>
  void launch(std::size_t count, const Body& body) const {
    for_each_index(count, device_thread::Unless<Body>{blocked, body});
  }
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::device
