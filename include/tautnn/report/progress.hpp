// Shows how far training has come: a redrawn bar on a terminal, and a few plain lines elsewhere.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tautnn/report/history.hpp"
#include "tautnn/report/spelling.hpp"
#include "tautnn/report/terminal.hpp"

namespace tautnn {

/// The size of the run that a Progress follows.
struct ProgressOptions {
  std::size_t epochs = 1;
  /// Batches in one epoch.
  std::size_t batches = 1;
  /// The width of the bar's line, or 0 for plain lines. By default the terminal is asked.
  std::optional<std::size_t> columns{};
};

}  // namespace tautnn

namespace tautnn::inline TAUTNN_TARGET {

/// Follows one run. Call `batch` after each batch and `epoch` after each epoch. Off a terminal it
/// writes at most 21 lines, among them the first epoch and the last that was completed.
class Progress {
 public:
  Progress(std::ostream& out, const ProgressOptions& options)
      : out_(out),
        epochs_(options.epochs),
        batches_(options.batches),
        fixed_columns_(options.columns.value_or(0)),
        redraws_(options.columns ? fixed_columns_ > 0 : detail::terminal_columns(out) > 0) {
    line_.reserve(2 * widest);
  }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Finishes, so that the message of an exception starts on a line of its own.
  ~Progress() {
    try {
      finish();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the stream's state records the failure.
    }
  }

  /// Goes on after `epochs` epochs of an earlier run, of which the last had `values`. They take no
  /// part in the estimate of the time left. Call it before the first batch. If no epoch is left, it
  /// says so.
  void resume(std::size_t epochs, std::span<const NamedValue> values) {
    take(epochs, values);
    resumed_ = epochs;
    if (epochs < epochs_) return report_epoch();
    line_.assign("nothing left to do: resumed after epoch ").append(detail::Digits(epochs).view());
    report_values();
  }

  /// Counts a batch. `loss` is the value to show. Never allocates, and seldom reads the clock.
  void batch(double loss) {
    ++batch_;
    if (--until_clock_ == 0) [[unlikely]] {
      read_clock(loss);
    }
  }

  /// Counts an epoch and takes its values, which stay on show during the next.
  void epoch(std::span<const NamedValue> values) {
    take(epoch_ + 1, values);
    const std::size_t period = epochs_ / plain_lines + (epochs_ % plain_lines != 0);
    if (epoch_ >= epochs_) {
      finish();
    } else if (redraws_) {
      redraw_if_due(Clock::now(), std::nullopt);
    } else if (epoch_ == 1 || epoch_ % period == 0) {
      report_epoch();
    }
  }
  void epoch(std::initializer_list<NamedValue> values) {
    epoch(std::span(values.begin(), values.size()));
  }

  /// Erases the bar until its next redraw, so that something else can print.
  void clear() {
    if (drawn_ == 0) return;
    line_.assign(1, '\r').append(std::min(drawn_, room()), ' ').push_back('\r');
    drawn_ = 0;
    write();
  }

  /// Replaces the bar with a line for the last completed epoch. Only a run that stops early needs
  /// this call, and the destructor makes it too.
  void finish() {
    clear();
    if (unreported_) report_epoch();
  }

 private:
  using Clock = std::chrono::steady_clock;
  struct Value {
    std::string name;
    std::string shown;
    double number = 0;
  };
  static constexpr std::size_t plain_lines = 20;
  static constexpr std::size_t widest = 200;
  static constexpr std::size_t longest_stride = 256;

  void take(std::size_t epoch, std::span<const NamedValue> values) {
    values_.resize(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      Value& value = values_[i];
      if (value.name != values[i].name) {
        value.name = values[i].name;
        value.shown = detail::one_line(value.name);
      }
      value.number = values[i].value;
    }
    epoch_ = epoch;
    batch_ = 0;
    unreported_ = true;
  }

  /// A character in the last column would wrap on some terminals.
  std::size_t room() const {
    const std::size_t columns =
        fixed_columns_ > 0 ? fixed_columns_ : detail::terminal_columns(out_);
    return std::clamp<std::size_t>(columns, 1, widest) - 1;
  }

  double seconds_at(Clock::time_point now) const {
    return std::chrono::duration<double>(now - start_).count();
  }

  /// The quicker the batches, the more of them pass between two readings.
  TAUTNN_COLD void read_clock(double loss) {
    if (!redraws_) return;  // The count has reached zero, and wraps to its largest value.
    const Clock::time_point now = Clock::now();
    const bool quick = now - last_reading_ < std::chrono::milliseconds(5);
    stride_ = quick ? std::min(2 * stride_, longest_stride) : 1;
    until_clock_ = stride_;
    last_reading_ = now;
    redraw_if_due(now, loss);
  }

  void redraw_if_due(Clock::time_point now, std::optional<double> loss) {
    if (now < next_redraw_) return;
    next_redraw_ = now + std::chrono::milliseconds(100);
    const std::size_t width = room();
    const std::size_t batches = std::max({batches_, batch_, std::size_t{1}});
    const double done =
        static_cast<double>(epoch_) + static_cast<double>(batch_) / static_cast<double>(batches);
    const auto planned = static_cast<double>(std::max(epochs_, epoch_ + 1));

    line_.assign("\repoch ");
    append_fraction(batch_ == 0 ? epoch_ : epoch_ + 1, epochs_);
    if (batches > 1 && width >= 70) {
      line_ += " batch ";
      append_fraction(batch_ == 0 ? batches : batch_, batches);
    }
    if (width >= 50) {
      const std::size_t cells = width >= 110 ? 20 : 10;
      const auto full = static_cast<std::size_t>(done / planned * static_cast<double>(cells));
      line_.append(" [").append(full, '#').append(cells - full, '-').push_back(']');
    }
    line_ += ' ';
    append_time(seconds_at(now) * (planned - done) / (done - static_cast<double>(resumed_)));
    line_ += " left";
    line_.resize(std::min(line_.size(), width + 1));

    // Bytes are counted for columns, which can only overestimate. Validation values come first, as
    // the ones to keep on a narrow terminal.
    if (loss) append_value("loss", *loss, width + 1);
    for (const int rank : {0, 1, 2}) {
      for (const Value& value : values_) {
        const int its_rank = value.name == "loss" ? 0 : value.name.starts_with("val_") ? 1 : 2;
        if (its_rank == rank && (rank > 0 || !loss)) {
          append_value(value.shown, value.number, width + 1);
        }
      }
    }
    const std::size_t length = line_.size() - 1;
    line_.resize(std::max(length, std::min(drawn_, width)) + 1, ' ');
    drawn_ = length;
    write();
  }

  void report_epoch() {
    line_.assign("epoch ");
    append_fraction(epoch_, epochs_);
    report_values();
  }

  /// Ends the line that has been begun.
  void report_values() {
    unreported_ = false;
    for (const Value& value : values_) append_value(value.shown, value.number, line_.max_size());
    line_ += "  elapsed ";
    append_time(seconds_at(Clock::now()));
    line_ += '\n';
    write();
  }

  void append_fraction(std::size_t part, std::size_t whole) {
    const std::size_t digits = detail::Digits(part).view().size();
    line_.append(std::max(detail::Digits(whole).view().size(), digits) - digits, ' ');
    line_.append(detail::Digits(part).view()).append("/").append(detail::Digits(whole).view());
  }

  /// Appends nothing if the line would grow past `limit`.
  void append_value(std::string_view name, double number, std::size_t limit) {
    const detail::Digits digits = detail::rounded(number);
    if (line_.size() + name.size() + digits.view().size() + 3 > limit) return;
    line_.append("  ").append(name).append(" ").append(digits.view());
  }

  /// As m:ss or h:mm:ss.
  void append_time(double seconds) {
    const auto whole = static_cast<std::size_t>(std::round(std::min(seconds, 1e9)));
    const auto append_sixtieths = [&](std::size_t count) {
      line_.append(count % 60 < 10 ? ":0" : ":").append(detail::Digits(count % 60).view());
    };
    line_ += detail::Digits(whole / (whole >= 3600 ? 3600 : 60)).view();
    if (whole >= 3600) append_sixtieths(whole / 60);
    append_sixtieths(whole);
  }

  void write() { out_.write(line_.data(), static_cast<std::streamsize>(line_.size())).flush(); }

  std::ostream& out_;
  std::size_t epochs_;
  std::size_t batches_;
  std::size_t fixed_columns_;
  bool redraws_;
  bool unreported_ = false;
  std::size_t resumed_ = 0;
  std::size_t epoch_ = 0;
  std::size_t batch_ = 0;
  std::size_t stride_ = 1;
  std::size_t until_clock_ = 1;
  std::size_t drawn_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_reading_ = start_;
  Clock::time_point next_redraw_ = start_;
  std::vector<Value> values_;
  std::string line_;
};

}  // namespace tautnn::inline TAUTNN_TARGET
