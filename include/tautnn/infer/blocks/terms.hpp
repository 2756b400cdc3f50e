// The formula of one task of a block plan, as a list of terms and as a type.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "tautnn/engines/kernels/blocks/formula.hpp"
#include "tautnn/infer/blocks/plan.hpp"
#include "tautnn/weights/layout.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET {

/// A term of engines/kernels/blocks/formula.hpp, before it is a type.
struct Term {
  enum class Kind : std::uint8_t { sums, signal, weight, coefficient, number, map, scale, store };
  Kind kind = Kind::sums;
  /// The step of the plan that it stands for or, for a weight, the tensor.
  std::size_t source = 0;
  bool per_channel = true;
  std::size_t operand_count = 0, operands[max_operands] = {};
};

template <class Net>
struct Terms {
  Term all[max_fused_maps * (max_operands + 2)] = {};
  std::size_t size = 0;

  constexpr explicit Terms(BlockTask task) {
    const auto& blocks = block_plan<Net>;
    for (std::size_t n = 0; n < task.count; ++n) {
      const std::size_t i = blocks.order[task.first + n];
      const std::size_t result = add(term_of(i));
      if (blocks.nodes[i].last_reader != 0) add({Term::Kind::store, i, true, 1, {result}});
    }
  }

  static constexpr std::size_t first_tensor(std::size_t i) {
    return layout<Net>.layers[plan<Net>.steps[i].member].first_tensor;
  }

 private:
  constexpr std::size_t add(const Term& term) {
    all[size] = term;
    return size++;
  }

  constexpr Term term_of(std::size_t i) {
    const BlockNode& node = block_plan<Net>.nodes[i];
    if (node.part == Part::filter) return {Term::Kind::sums, i};
    const Step& step = plan<Net>.steps[i];
    Term term{step.kind == Kind::map ? Term::Kind::map : Term::Kind::scale, i};
    for (std::size_t k = 0; k < step.operand_count; ++k)
      term.operands[term.operand_count++] = read(block_plan<Net>.schedule.nodes[i].operands[k]);
    if (step.kind == Kind::map) return term;
    // The factor and any offset are the layer's last tensors.
    std::size_t end = first_tensor(i);
    while (end < tensor_count<Net> && layout<Net>.tensors[end].member == step.member) ++end;
    for (std::size_t j = std::max(first_tensor(i) + 2, end) - 2; j < end; ++j)
      term.operands[term.operand_count++] = add({Term::Kind::weight, j});
    return term;
  }

  /// The term that holds value `i`, which is added if there is none.
  constexpr std::size_t read(std::size_t i) {
    const Step& step = plan<Net>.steps[i];
    if (step.kind == Kind::tensor)
      return add({Term::Kind::weight, first_tensor(i) + step.index, step.size > 1});
    for (std::size_t n = 0; n < size; ++n) {
      if (all[n].kind != Term::Kind::weight && all[n].source == i) return n;
    }
    if (step.kind == Kind::constant) return add({Term::Kind::number, i});
    return add({step.batched ? Term::Kind::signal : Term::Kind::coefficient, i, step.size > 1});
  }
};

template <class Net, std::size_t Task>
inline constexpr Terms<Net> terms_of{block_plan<Net>.tasks[Task]};

template <class Net, std::size_t Task, std::size_t N, std::size_t... K>
auto type_of_term(std::index_sequence<K...>) {
  namespace blocks = kernels::blocks;
  using enum Term::Kind;
  constexpr Term term = terms_of<Net, Task>.all[N];
  if constexpr (term.kind == sums) {
    return blocks::Sums{};
  } else if constexpr (term.kind == signal) {
    return blocks::Signal<term.per_channel>{};
  } else if constexpr (term.kind == weight || term.kind == coefficient) {
    return blocks::Coefficient<term.per_channel, term.kind == weight>{};
  } else if constexpr (term.kind == number) {
    return blocks::PlainNumber{};
  } else if constexpr (term.kind == map) {
    return blocks::Apply<MapValue<typename CallAt<Net, term.source>::Layer>, term.operands[K]...>{};
  } else if constexpr (term.kind == store) {
    return blocks::Store<term.operands[0]>{};
  } else if constexpr (sizeof...(K) == 2) {
    return blocks::Apply<ops::function::Times, term.operands[K]...>{};
  } else {
    return blocks::Apply<ops::function::MultiplyAdd, term.operands[K]...>{};
  }
}

template <class Net, std::size_t Task, std::size_t... N>
auto formula_of(std::index_sequence<N...>)
    -> kernels::blocks::Formula<decltype(type_of_term<Net, Task, N>(
        std::make_index_sequence<terms_of<Net, Task>.all[N].operand_count>{}))...>;

}  // namespace tautnn::detail::inline TAUTNN_TARGET
