// What the examples share: the command line, their data, and writing reports. It is compiled once,
// and uses only tautnn's public interface.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <tautnn/compiled_once.hpp>
#include <vector>

#ifdef __CUDACC__
#include <iostream>
#include <tautnn/cuda.hpp>
#endif

namespace example {

/// What a network's outputs mean.
enum class Outputs : std::uint8_t { probability, logit, class_scores, label_logits, numbers };

struct Run;

/// One thing that a program can train.
struct Task {
  /// The task without a name takes any table, and needs no subcommand.
  std::string name, description;
  /// The embedded file that is used without --data, if there is one.
  std::string data;
  std::size_t epochs, features, outputs;
  Outputs meaning;
  void (*train)(const Run&);
  bool offers_balance = false;
  /// Columns that are left out of any file that has them.
  std::vector<std::string> ignored_columns{};
};

using Predict = std::function<tautnn::Tensor<>(const tautnn::Tensor<>&)>;

/// The command line of the task that takes any table. What is empty was not given.
struct TableOptions {
  std::string target{}, task{}, separator{}, decimal{};
  std::vector<std::string> drop{}, categorical{}, missing_markers{};
  std::optional<bool> header{};
  std::optional<tautnn::DateOrder> date_order{};
  std::size_t skip_lines = 0;
  bool allow_unseen = false;
  std::filesystem::path export_to{};
  std::string name = "table_model";
};

/// A task with its command line.
struct Run {
  Task task;
  std::filesystem::path data{}, out{}, save{}, load{};
  tautnn::Seed seed{};
  std::size_t epochs = 0;
  /// "cpu", "cuda" or "auto".
  std::string device = "auto";
  bool balance = false;
  TableOptions table{};

  /// Reads --data, or the embedded file, and checks that it suits the network.
  tautnn::Dataset read_data() const;

  /// Prints the report of `outputs` on `data`, and writes it and its plots to --out.
  void judge(const std::string& title, const tautnn::Tensor<>& outputs,
             const tautnn::Dataset& data) const;

  /// Writes the history and its curves to --out.
  void write(const tautnn::History& history) const;
  void write(const tautnn::Plot& plot, const std::string& file) const;

  /// Prints one new sample, and what the network made of it.
  void show(std::span<const float> sample, std::span<const float> outputs,
            const tautnn::Dataset& data) const;

  /// For --load: writes a prediction for each row of the data, and judges them if it has labels.
  template <class Model>
  void score(const tautnn::Metadata& names, const Model& model) const {
    score_with(names, std::cref(model));
  }
  void score_with(const tautnn::Metadata& names, const Predict& predict) const;
};

using Train = void(const Run&);

// `on_device<Net, train<Cpu>, train<Gpu>>` runs the one that --device asks for.
#ifdef __CUDACC__
using Gpu = tautnn::Cuda;

template <class Net, Train OnCpu, Train OnGpu>
void on_device(const Run& run) {
  // A step of a smaller network is over on the CPU before a GPU has started its kernels.
  constexpr bool is_large = tautnn::multiply_adds<Net> >= 250'000;
  const bool on_gpu =
      run.device == "auto" ? is_large && tautnn::cuda_available() : run.device == "cuda";
  std::cout << "Device: " << (on_gpu ? "cuda" : "cpu") << '\n';
  (on_gpu ? OnGpu : OnCpu)(run);
}
#else
using Gpu = tautnn::Cpu;

template <class, Train OnCpu, Train>
void on_device(const Run& run) {
  if (run.device == "cuda")
    throw tautnn::Error("--device cuda needs a build with -DTAUTNN_BUILD_CUDA=ON");
  OnCpu(run);
}
#endif

/// Parses the command line and trains. With several tasks, the first argument chooses one. Any
/// error becomes one line and a non-zero exit status.
int main(int argc, char** argv, const std::vector<Task>& tasks);

/// Prints the time since it was made.
class Stopwatch {
 public:
  void print() const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace example
