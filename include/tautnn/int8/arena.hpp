// Where the values of int8 tasks lie.
//
// Each value lies as near as it can to one end of the arena, over an operand where the task allows
// that. Which end is best shows only some tasks later, so a beam search follows a few layouts at
// once. The rule by which graph/overlap_plan.hpp picks the ends takes a tenth more memory here.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "tautnn/int8/task.hpp"
#include "tautnn/support/defaults.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

inline constexpr std::size_t arena_alignment = this_processor.alignment();

/// How many bytes before its operand a task's result must start to overlap it, or `none`.
constexpr std::size_t lead_of(const Task& task, const OpInfo& info) {
  if (task.job == Job::pool) return lead_bytes(pool_shape(info));
  return task.job == Job::filter ? lead_bytes(task.shape) : none;
}

/// What a task needs of the arena, in aligned bytes.
struct Demand {
  std::size_t size = 0, temporary = 0, lead = 0;
  /// The last task that needs its result.
  std::size_t until = 0;
  /// The values that it may write over in place, and the one that its result may overlap by
  /// starting `lead` bytes before it.
  std::size_t replaces[max_operands] = {none, none, none, none}, trails = none;
};

template <std::size_t Count>
constexpr std::array<Demand, Count> demands_of(const std::array<Task, Count>& tasks,
                                               const Step* steps, const OpInfo* op_infos,
                                               std::size_t alignment) {
  std::array<Demand, Count> demands{};
  write_defaults(demands.data(), Count);
  for (std::size_t t = Count; t-- > 0;) {
    const Task& task = tasks[t];
    Demand& demand = demands[t];
    if (task.job == Job::constant) continue;
    demand.size = round_up(task.bytes(), alignment);
    demand.temporary = round_up(task.temporary_size, alignment);
    demand.until = task.output != none ? Count : std::max(demand.until, t);
    const Step& step = steps[task.step];
    const bool is_map =
        task.job == Job::arithmetic ||
        (task.job == Job::in_float && step.kind == Kind::map && step.map.result == Spans::all);
    const std::size_t lead = lead_of(task, op_infos[task.step]);
    for (std::size_t k = 0; k < task.operand_count; ++k) {
      const std::size_t read = task.operands[k];
      if (read == none || tasks[read].output != none || demands[read].until > t) continue;
      demands[read].until = t;
      if ((is_map || task.job == Job::table || task.job == Job::softmax) &&
          tasks[read].size == task.size)
        demand.replaces[k] = read;
      if (lead == none) continue;
      demand.trails = read;
      demand.lead = round_up(lead, alignment);
    }
  }
  return demands;
}

/// The most values that exist at once.
template <std::size_t Count>
constexpr std::size_t most_alive(const std::array<Demand, Count>& demands) {
  std::size_t ending[Count + 1] = {}, alive = 0, most = 1;
  for (std::size_t t = 0; t < Count; ++t) {
    if (demands[t].size == 0) continue;
    ++ending[demands[t].until];
    most = std::max(most, ++alive);
    alive -= ending[t];
  }
  return most;
}

/// The bytes from `begin` to `end`, counted from the arena's bottom or from its top.
struct Interval {
  std::size_t begin = 0, end = 0;
  bool at_top = false;

  constexpr std::size_t offset(std::size_t arena) const { return at_top ? arena - end : begin; }
};

/// The values that exist after some task.
template <std::size_t Alive>
struct Occupancy {
  std::size_t count = 0, tasks[Alive] = {};
  Interval places[Alive] = {};
  /// The largest arena that any task so far has needed, and that which the latest has.
  std::size_t peak = 0, load = 0;
  /// Where the latest task's result and scratch memory lie.
  Interval result{}, temporary{};

  /// The first room from `from` on, if value `ignored` were not there.
  constexpr Interval room(bool at_top, std::size_t size, std::size_t from = 0,
                          std::size_t ignored = none) const {
    for (std::size_t i = 0; i < count;) {
      const Interval& held = places[i];
      if (held.at_top != at_top || i == ignored || held.end <= from || held.begin >= from + size) {
        ++i;
      } else {
        from = held.end;
        i = 0;
      }
    }
    return {from, from + size, at_top};
  }

  constexpr Interval room_for(const Demand& demand, bool at_top) const {
    Interval best = room(at_top, demand.size);
    for (std::size_t i = 0; i < count; ++i) {
      Interval over = places[i];
      if (over.at_top != at_top) continue;
      if (tasks[i] == demand.trails) {
        const std::size_t reach = std::max(over.end + demand.lead, demand.size);
        over = room(at_top, demand.size, at_top ? reach - demand.size : 0, i);
        if (!at_top && over.begin + demand.lead > places[i].begin) continue;
      } else if (std::find(&demand.replaces[0], &demand.replaces[0] + max_operands, tasks[i]) ==
                 &demand.replaces[0] + max_operands) {
        continue;
      }
      if (over.begin < best.begin) best = over;
    }
    return best;
  }

  /// Runs task `t`, with its result at one end.
  constexpr void add(const Demand* demands, std::size_t t, bool at_top) {
    result = places[count] = room_for(demands[t], at_top);
    tasks[count++] = t;
    std::size_t ends[2] = {};
    for (std::size_t i = 0; i < count; ++i) {
      std::size_t& end = ends[places[i].at_top ? 1 : 0];
      if (places[i].end > end) end = places[i].end;
    }
    load = ends[0] + ends[1];
    temporary = room(true, demands[t].temporary);
    if (temporary.end > ends[1]) {
      temporary = room(false, demands[t].temporary);
      if (temporary.end > ends[0]) load = temporary.end + ends[1];
    }
    if (load > peak) peak = load;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      if (demands[tasks[i]].until == t) continue;
      tasks[kept] = tasks[i];
      places[kept++] = places[i];
    }
    count = kept;
  }

  /// Both are after the same task, and so hold the same values.
  constexpr bool has_places_of(const Occupancy& other) const {
    for (std::size_t i = 0; i < count; ++i) {
      if (places[i].begin != other.places[i].begin || places[i].at_top != other.places[i].at_top)
        return false;
    }
    return true;
  }

  constexpr bool is_better_than(const Occupancy& other) const {
    return peak != other.peak ? peak < other.peak : load < other.load;
  }
};

/// Gives the tasks their offsets, and returns the bytes of the arena.
template <std::size_t Alive, std::size_t Count>
constexpr std::size_t place_values(std::array<Task, Count>& tasks, const Demand* demands) {
  // Compilers limit the work of one constant.
  constexpr std::size_t width = std::clamp<std::size_t>(600 / (Count * Alive), 1, 6);
  struct Choice {
    std::size_t parent = 0;
    Interval result{}, temporary{};
  };
  Choice choices[Count][width] = {};
  Occupancy<Alive> both[2][width] = {}, *layouts = &both[0][0], *next = &both[1][0];
  std::size_t count = 1;
  for (std::size_t t = 0; t < Count; ++t) {
    if (demands[t].size == 0) continue;
    std::size_t found = 0;
    for (std::size_t option = 0; option < 2 * count; ++option) {
      Occupancy<Alive> tried = layouts[option / 2];
      tried.add(demands, t, option % 2 == 1);
      // It competes with the one that has the same places, or else with the worst.
      std::size_t rival = 0, worst = 0;
      for (; rival < found && !tried.has_places_of(next[rival]); ++rival) {
        if (next[worst].is_better_than(next[rival])) worst = rival;
      }
      if (rival == width) rival = worst;
      if (rival == found)
        ++found;
      else if (!tried.is_better_than(next[rival]))
        continue;
      next[rival] = tried;
      choices[t][rival] = {option / 2, tried.result, tried.temporary};
    }
    std::swap(layouts, next);
    count = found;
  }
  std::size_t best = 0;
  for (std::size_t i = 1; i < count; ++i) best = layouts[i].peak < layouts[best].peak ? i : best;
  const std::size_t arena = layouts[best].peak;
  for (std::size_t t = Count; t-- > 0;) {
    if (demands[t].size == 0) continue;
    tasks[t].offset = choices[t][best].result.offset(arena);
    tasks[t].temporary = choices[t][best].temporary.offset(arena);
    best = choices[t][best].parent;
  }
  return arena;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8
