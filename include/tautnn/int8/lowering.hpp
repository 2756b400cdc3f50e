// From the steps of a plan to int8 tasks: which values are integers, and what is fused.
#pragma once

#include <algorithm>
#include <cstddef>

#include "tautnn/graph/node.hpp"
#include "tautnn/int8/decision.hpp"
#include "tautnn/int8/task.hpp"
#include "tautnn/support/defaults.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

class Lowering {
 public:
  /// `decisions` has room for each step, and `tasks` for three times as many.
  constexpr Lowering(Graph graph, const OpInfo* op_infos, bool is_fake_quantized,
                     Decision* decisions, Task* tasks)
      : graph_(graph),
        op_infos_(op_infos),
        is_fake_quantized_(is_fake_quantized),
        decisions_(decisions),
        tasks_(tasks) {}

  /// Gives the number of tasks. They start with the inputs.
  constexpr std::size_t run(std::size_t outputs) {
    write_defaults(decisions_, graph_.size);
    find_readers();
    spare_raw_inputs();
    do {
      for (std::size_t i = 0; i < graph_.size; ++i) decisions_[i].is_fused = false;
      for (std::size_t i = 0; i < graph_.size; ++i) {
        if (counts(i) && !decisions_[i].is_fused) decide(i);
      }
    } while (keep_an_input_float());
    for (std::size_t i = 0; i < graph_.size; ++i) {
      if (counts(i) && !decisions_[i].is_fused) add_tasks(i);
    }
    for (std::size_t output = 0; output < outputs; ++output) deliver(output);
    for (std::size_t t = 0; t < count_; ++t) {
      std::size_t& owner = tasks_[t].owner;
      while (tasks_[owner].owner != owner) owner = tasks_[owner].owner;
    }
    return count_;
  }

 private:
  constexpr bool counts(std::size_t i) const {
    return graph_.nodes[i].live || graph_.steps[i].kind == Kind::input;
  }
  constexpr OpType op_type(std::size_t i) const {
    return i == none ? OpType::other : op_infos_[i].type;
  }
  constexpr std::size_t operand(std::size_t i, std::size_t k) const {
    return graph_.nodes[i].operands[k];
  }
  constexpr bool is_filter(std::size_t i) const {
    return op_type(i) == OpType::linear || op_type(i) == OpType::convolution;
  }
  constexpr bool is_arithmetic(std::size_t i) const {
    return op_type(i) == OpType::add || op_type(i) == OpType::subtract ||
           op_type(i) == OpType::multiply;
  }

  /// Rounding before a move or a concatenation is the same as rounding after it.
  constexpr void find_readers() {
    for (std::size_t i = graph_.size; i-- > 0;) {
      for (std::size_t k = 0; graph_.nodes[i].live && k < graph_.steps[i].operand_count; ++k) {
        if (graph_.nodes[operand(i, k)].readers != 1) continue;
        Decision& read = decisions_[operand(i, k)];
        read.reader = i;
        const bool passes = op_type(i) == OpType::move || op_type(i) == OpType::concatenate;
        read.wanted = passes ? decisions_[i].wanted : op_infos_[i].fixed;
      }
    }
  }

  /// Keeps an input in float if a map reads it. The map may standardise features of very different
  /// ranges, compare with a category's code or add a mask, and rounding would spoil each of those.
  /// The sum in `x + conv(x)` is exempt, since the filter rounds `x` anyway.
  constexpr void spare_raw_inputs() {
    for (std::size_t i = 0; i < graph_.size; ++i) {
      const bool keeps = op_type(i) == OpType::move || op_type(i) == OpType::concatenate ||
                         op_type(i) == OpType::max_pool || op_type(i) == OpType::average_pool;
      decisions_[i].is_raw = graph_.steps[i].kind == Kind::input;
      for (std::size_t k = 0; graph_.nodes[i].live && k < graph_.steps[i].operand_count; ++k) {
        Decision& read = decisions_[operand(i, k)];
        decisions_[i].is_raw = decisions_[i].is_raw || (keeps && read.is_raw);
        read.is_filtered = read.is_filtered || is_filter(i);
        if (!read.is_raw || graph_.steps[i].kind != Kind::map || op_type(i) == OpType::copy ||
            op_type(i) == OpType::mean)
          continue;
        const bool is_residual =
            is_arithmetic(i) && read.is_filtered && graph_.steps[operand(i, 1 - k)].computes();
        read.stays_float = read.stays_float || !is_residual;
      }
    }
  }

  /// Whether a task may choose a Quantization for the value of step `i`.
  constexpr bool may_round(std::size_t i) const {
    return !is_fake_quantized_ || is_fixed(decisions_[i].wanted);
  }

  /// Whether only an output gets the value. An int8 softmax has steps of 1/256, which are too
  /// coarse for small probabilities that further layers compute with, as in attention.
  constexpr bool is_final(std::size_t i) const {
    while (op_type(decisions_[i].reader) == OpType::move) i = decisions_[i].reader;
    return graph_.nodes[i].output != none && graph_.nodes[i].readers == 1;
  }

  constexpr bool has_int8(std::size_t i) const {
    return decisions_[i].held == Held::as_int8 ||
           (decisions_[i].held == Held::as_curve && may_round(i));
  }

  /// Whether one operand of step `i` has int8s, and the other too or is a constant that may.
  constexpr bool has_int8_pair(std::size_t i) const {
    const auto suits = [&](std::size_t value) {
      const Decision& decision = decisions_[value];
      if (decision.held != Held::as_constant) return has_int8(value);
      return is_fixed(decision.fixed) || (may_round(value) && !decision.stays_float);
    };
    return suits(operand(i, 0)) && suits(operand(i, 1));
  }

  constexpr Quantization fixed_of(std::size_t i) const {
    return is_fixed(decisions_[i].fixed) || decisions_[i].held == Held::as_int8
               ? decisions_[i].fixed
               : decisions_[i].wanted;
  }

  /// The one int8 value that map `i` is a function of, or `none`.
  constexpr std::size_t base_of(std::size_t i) const {
    const Step& step = graph_.steps[i];
    if (step.kind != Kind::map || step.map.result != Spans::all) return none;
    std::size_t base = none, stored = 0;
    for (std::size_t k = 0; k < step.operand_count; ++k) {
      const Decision& read = decisions_[operand(i, k)];
      // A constant this large is a mask, such as -1e9. In a range that includes it, all other
      // values would round to the same int8.
      const double number = graph_.steps[operand(i, k)].constant;
      if (!is_fake_quantized_ && (number <= -1e4 || number >= 1e4)) return none;
      if (read.held == Held::as_number) continue;
      if (read.held != Held::as_int8 && read.held != Held::as_curve) return none;
      const std::size_t own = read.held == Held::as_curve ? read.base : operand(i, k);
      if (step.map.operands[k] != Spans::all || (base != none && base != own)) return none;
      base = own;
      stored += read.held == Held::as_int8 ? 1 : 0;
    }
    return is_arithmetic(i) && stored == 2 ? none : base;  // x + x has TFLite's arithmetic.
  }

  constexpr void fuse_clamps(Task& task) const {
    for (std::size_t next = decisions_[task.last].reader; next != none;
         next = decisions_[next].reader) {
      float bounds[2] = {};
      if (!find_bounds(graph_.steps, &graph_.nodes[next].operands[0], next, op_infos_[next],
                       &bounds[0]))
        return;
      task.low = std::min(std::max(task.low, bounds[0]), bounds[1]);
      task.high = std::min(std::max(task.high, bounds[0]), bounds[1]);
      task.last = next;
    }
  }

  constexpr void fuse_means(Task& task) const {
    for (std::size_t next = decisions_[task.last].reader; op_type(next) == OpType::mean;
         next = decisions_[next].reader) {
      const Blocks first = task.blocks, second = op_infos_[next].blocks;
      if (second.width != first.width && second.outer != first.outer) return;
      task.blocks = {second.outer, first.count * second.count, second.width};
      task.last = next;
    }
  }

  /// Pooling keeps its operand's Quantization, which is coarse for a mean.
  constexpr bool plan_average(Task& task) const {
    const Quantization wanted = decisions_[task.step].wanted;
    if (!may_round(task.step)) return false;
    const bool keeps = is_fixed(wanted) && wanted == fixed_of(operand(task.step, 0));
    const auto is_whole = [](const Walk& walk) {
      return walk.taps == walk.size && walk.windows == 1 && walk.before == 0;
    };
    if (keeps || !is_whole(task.shape.down) || !is_whole(task.shape.across))
      return keeps || !is_fixed(wanted);
    task.job = Job::mean;
    task.blocks = {1, task.shape.down.size * task.shape.across.size, task.shape.inputs};
    return true;
  }

  /// The integer task that step `i` starts, without its operands, or else a float task.
  constexpr Task draft(std::size_t i) const {
    Task task{.step = i, .last = i, .shape = op_infos_[i].shape, .blocks = op_infos_[i].blocks};
    const Task in_float{.step = i, .last = i, .gives_floats = true};
    const auto become = [&](Job job, bool possible) { task.job = possible ? job : Job::in_float; };
    const bool reads_int8 = has_int8(operand(i, 0));
    const Quantization wanted = decisions_[i].wanted;
    if (is_filter(i)) {
      become(Job::filter, reads_int8 || !is_fake_quantized_);
      const std::size_t next = decisions_[i].reader;
      if (op_type(next) == OpType::batch_norm && op_infos_[next].blocks.width == task.shape.outputs)
        task.last = task.norm = next;
      fuse_clamps(task);
      task.shape.rectified = task.low >= 0;
    } else if (is_arithmetic(i)) {
      const Spans* spans = &graph_.steps[i].map.operands[0];
      become(Job::arithmetic,
             has_int8_pair(i) && (spans[0] == Spans::all || spans[1] == Spans::all));
      fuse_clamps(task);
    } else if (op_type(i) == OpType::max_pool || op_type(i) == OpType::average_pool) {
      task.job = Job::pool;
      if (!reads_int8 || (op_type(i) == OpType::average_pool && !plan_average(task)))
        return in_float;
    } else if (op_type(i) == OpType::mean) {
      become(Job::mean, reads_int8);
      fuse_means(task);
    } else if (op_type(i) == OpType::softmax) {
      become(Job::softmax, reads_int8 && (is_fixed(wanted) ? wanted == softmax_quantization
                                                           : !is_fake_quantized_ && is_final(i)));
    } else if (op_type(i) == OpType::move) {
      become(Job::move, reads_int8);
    } else if (op_type(i) == OpType::concatenate) {
      become(Job::concatenate, has_int8_pair(i));
    }
    if (task.job == Job::in_float || (!inherits(task) && !may_round(task.last))) return in_float;
    task.fixed = inherits(task) ? fixed_of(operand(i, 0)) : decisions_[task.last].wanted;
    if (task.job == Job::softmax) task.fixed = softmax_quantization;
    return task;
  }

  static constexpr bool inherits(const Task& task) {
    return task.job == Job::pool || task.job == Job::move;
  }

  constexpr bool decide_constant(std::size_t i) {
    const Step& step = graph_.steps[i];
    bool stays_float = step.kind == Kind::tensor && op_type(i) != OpType::parameter;
    for (std::size_t k = 0; k < step.operand_count; ++k) {
      const Decision& read = decisions_[operand(i, k)];
      if (read.held != Held::as_constant && read.held != Held::as_number) return false;
      stays_float = stays_float || read.stays_float;
    }
    decisions_[i].held = step.kind == Kind::constant ? Held::as_number : Held::as_constant;
    decisions_[i].stays_float = stays_float;
    const bool moves = op_type(i) == OpType::move || op_type(i) == OpType::copy;
    decisions_[i].fixed = moves ? decisions_[operand(i, 0)].fixed : op_infos_[i].fixed;
    return true;
  }

  constexpr void decide(std::size_t i) {
    Decision& decision = decisions_[i];
    decision.is_idle = false;
    decision.fixed = unfixed;
    if (graph_.steps[i].kind == Kind::input) {
      const bool rounds =
          is_fixed(decision.wanted) || (!is_fake_quantized_ && !decision.stays_float);
      decision.held = rounds ? Held::as_int8 : Held::as_floats;
      decision.fixed = decision.wanted;
    } else if (decide_constant(i)) {
      return;
    } else if (const std::size_t read = operand(i, 0); op_type(i) == OpType::fake_quantize) {
      decision.held = Held::as_int8;
      decision.fixed = op_infos_[i].fixed;
      decision.is_idle = has_int8(read) && fixed_of(read) == decision.fixed;
    } else if (op_type(i) == OpType::copy) {
      decision.is_idle = has_int8(read);
      decision.held = decision.is_idle ? Held::as_int8 : Held::as_floats;
    } else if (decision.base = base_of(i); decision.base != none) {
      decision.held = Held::as_curve;
    } else {
      const Task task = draft(i);
      for (std::size_t inside = i;; inside = decisions_[inside].reader) {
        decisions_[inside].held = task.gives_floats ? Held::as_floats : Held::as_int8;
        decisions_[inside].fixed = task.fixed;
        decisions_[inside].is_fused = inside != i;
        if (inside == task.last) break;
      }
    }
  }

  /// An input is not rounded if a float task or a fake_quantize gets it other than through a
  /// filter. Gives whether that changes anything.
  constexpr bool keep_an_input_float() {
    bool changed = false;
    for (std::size_t i = graph_.size; i-- > 0;) {
      const Decision& decision = decisions_[i];
      if (!graph_.nodes[i].live || is_filter(i) || decision.held == Held::as_constant) continue;
      const bool is_exact = decision.held == Held::as_floats || op_type(i) == OpType::fake_quantize;
      if (!is_exact && !decision.stays_float) continue;
      for (std::size_t k = 0; k < graph_.steps[i].operand_count; ++k) {
        Decision& read = decisions_[operand(i, k)];
        if (read.held == Held::as_constant || read.stays_float) continue;
        read.stays_float = true;
        changed = changed || graph_.steps[operand(i, k)].kind == Kind::input;
      }
    }
    return changed;
  }

  constexpr std::size_t add(Task task) {
    task.size = graph_.steps[task.last].size;
    task.owner = inherits(task) || task.job == Job::copy ? task.operands[0] : count_;
    tasks_[count_] = task;
    return count_++;
  }

  /// Rounds the value of step `i`, which is no constant.
  constexpr std::size_t add_rounding(std::size_t i, Quantization fixed) {
    const Decision& decision = decisions_[i];
    const bool is_float = decision.held == Held::as_floats;
    const std::size_t base = decision.held == Held::as_curve ? decision.base : i;
    return add({.job = is_float ? Job::to_int8 : Job::table,
                .step = base,
                .last = i,
                .operand_count = 1,
                .operands = {is_float ? float_task(i) : int8_task(base)},
                .fixed = fixed});
  }

  constexpr std::size_t int8_task(std::size_t i) {
    Decision& decision = decisions_[i];
    if (decision.int8_task != none) return decision.int8_task;
    return decision.int8_task =
               decision.held == Held::as_constant
                   ? add({.job = Job::constant, .step = i, .last = i, .fixed = fixed_of(i)})
                   : add_rounding(i, decision.wanted);
  }

  constexpr std::size_t float_task(std::size_t i) {
    Decision& decision = decisions_[i];
    const Step& step = graph_.steps[i];
    if (decision.float_task != none || step.kind == Kind::tensor || step.kind == Kind::constant)
      return decision.float_task;
    Task task{.step = i, .last = i, .gives_floats = true};
    if (decision.held == Held::as_int8) {
      task.job = Job::to_float;
      task.operands[task.operand_count++] = decision.int8_task;
    } else {
      for (std::size_t k = 0; k < step.operand_count; ++k)
        task.operands[task.operand_count++] = float_task(operand(i, k));
    }
    return decision.float_task = add(task);
  }

  constexpr void add_tasks(std::size_t i) {
    Decision& decision = decisions_[i];
    if (graph_.steps[i].kind == Kind::input) {
      const bool is_float = decision.held == Held::as_floats;
      (is_float ? decision.float_task : decision.int8_task) = add({.job = Job::input,
                                                                   .step = i,
                                                                   .last = i,
                                                                   .gives_floats = is_float,
                                                                   .fixed = decision.fixed});
    } else if (decision.held == Held::as_floats) {
      float_task(i);
    } else if (decision.held != Held::as_int8) {
      return;
    } else if (decision.is_idle) {
      decision.int8_task = int8_task(operand(i, 0));
    } else if (op_type(i) == OpType::fake_quantize) {
      decision.int8_task = add_rounding(operand(i, 0), decision.fixed);
    } else {
      Task task = draft(i);
      for (std::size_t k = 0; k < graph_.steps[i].operand_count; ++k) {
        task.operands[task.operand_count++] =
            task.job == Job::concatenate ? joined(task, operand(i, k)) : int8_task(operand(i, k));
      }
      const std::size_t added = decisions_[task.last].int8_task = add(task);
      for (std::size_t k = 0; k < task.operand_count; ++k) {
        if (tasks_[task.operands[k]].owner == none) tasks_[task.operands[k]].owner = added;
      }
    }
  }

  /// The value of step `i` in the Quantization of a `concatenation`. The task that makes it has
  /// no owner until `add_tasks` has added the concatenation.
  constexpr std::size_t joined(const Task& concatenation, std::size_t i) {
    std::size_t made = int8_task(i);
    const Quantization own = tasks_[made].fixed;
    if (is_fixed(own) && own == concatenation.fixed) return made;
    if (is_fixed(own) || tasks_[made].owner != made || decisions_[i].reader != concatenation.step) {
      made = add({.job = Job::table,
                  .step = i,
                  .last = i,
                  .operand_count = 1,
                  .operands = {made},
                  .fixed = concatenation.fixed});
    }
    tasks_[made].owner = none;
    return made;
  }

  constexpr void deliver(std::size_t output) {
    std::size_t i = graph_.size - 1;
    while (graph_.nodes[i].output != output) --i;
    std::size_t made = has_int8(i) ? int8_task(i) : float_task(i);
    if (tasks_[made].is_edge())
      made = add({.job = Job::copy, .step = i, .last = i, .operand_count = 1, .operands = {made}});
    tasks_[made].output = output;
  }

  Graph graph_;
  const OpInfo* op_infos_;
  bool is_fake_quantized_;
  Decision* decisions_;
  Task* tasks_;
  std::size_t count_ = 0;
};

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
