// One node of a file, as the function for its operator sees it.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "importer/reader/file.hpp"

namespace tautnn::importer {

using Integers = std::vector<std::int64_t>;

/// Thrown for an input that a refused node would have given. So an operator checks its attributes
/// first, and they are reported whatever comes before it.
struct UnknownInput {};

/// It notes what the operator reads. An input or attribute that it does not read is refused.
class Call {
 public:
  /// Gives the outputs of a subgraph.
  using RunBody = std::function<Values(const Body&)>;

  Call(const Operation& operation, std::int64_t opset, std::vector<std::optional<Value>> inputs,
       RunBody run_body);

  std::int64_t opset() const { return opset_; }
  std::size_t output_count() const { return operation_.outputs.size(); }
  const Declaration& result() const { return operation_.results.at(0); }

  bool has(std::size_t input) const;
  /// An input of numbers or booleans.
  const Value& operator[](std::size_t input);
  const Value& of_any_type(std::size_t input);
  Values inputs();
  /// `role` names it in a refusal.
  const Value& constant(std::size_t input, const char* role);
  Integers integers(std::size_t input, const char* role);
  /// For an input that has no effect, given the attributes.
  void pass_over(std::size_t input) { read_inputs_.insert(input); }

  bool has(const std::string& attribute) const { return operation_.attributes.contains(attribute); }
  const Attribute& attribute(const std::string& name, Attribute::Holds holds);
  /// Without a `usual` value, the attribute must be there.
  std::int64_t integer(const std::string& name, std::optional<std::int64_t> usual = {});
  bool flag(const std::string& name, bool usual = false);
  double real(const std::string& name, std::optional<double> usual = {});
  Integers integers(const std::string& name, const std::optional<Integers>& usual = {});
  /// One of the `supported` texts, the first by default.
  std::string choice(const std::string& name, std::initializer_list<const char*> supported);
  /// Refuses any other value than the default.
  void require(const std::string& name, std::int64_t usual);
  /// A list that is an attribute in older opsets, and an input in newer ones.
  std::optional<Integers> list(const char* name, std::size_t input);
  Values run(const std::string& subgraph);

  void refuse_unread() const;

 private:
  double single(const std::string& name, Attribute::Holds holds);

  const Operation& operation_;
  std::int64_t opset_;
  std::vector<std::optional<Value>> inputs_;
  RunBody run_body_;
  std::set<std::size_t> read_inputs_;
  std::set<std::string> read_attributes_;
};

/// Cuts the numbers to a range in which sums of a few cannot overflow.
Integers to_integers(const Numbers& numbers);
/// From the front, where a negative `axis` counts from the end.
std::size_t axis_in(std::int64_t axis, std::size_t rank);
Dims axes_in(const Integers& axes, std::size_t rank);
/// Refuses any that is below `least`, or too large for a size.
Dims to_sizes(const Integers& numbers, const char* role, std::int64_t least = 0);
/// A constant of one axis.
Value vector_of(Numbers numbers, Type type = Type::real);
/// 0, 1, ... without `count`.
Value positions_up_to(std::size_t count);

/// An operator gives one value or several.
struct Results : Values {
  Results(Value only) : Values{std::move(only)} {}
  Results(Values all) : Values(std::move(all)) {}
};

using Operators = std::map<std::string, std::function<Results(Call&)>>;

}  // namespace tautnn::importer
