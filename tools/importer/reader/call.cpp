#include "importer/reader/call.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tautnn::importer {

using Holds = Attribute::Holds;

Call::Call(const Operation& operation, std::int64_t opset, std::vector<std::optional<Value>> inputs,
           RunBody run_body)
    : operation_(operation),
      opset_(opset),
      inputs_(std::move(inputs)),
      run_body_(std::move(run_body)) {}

bool Call::has(std::size_t input) const {
  return input < inputs_.size() && !operation_.inputs[input].empty();
}

const Value& Call::of_any_type(std::size_t input) {
  if (!has(input)) fail("it lacks input ", input + 1);
  read_inputs_.insert(input);
  const std::optional<Value>& value = inputs_[input];
  if (!value) throw UnknownInput{};
  if (value->type == Type::other)
    fail("the elements of ", in_quotes(operation_.inputs[input]), " have an unsupported type");
  return *value;
}

const Value& Call::operator[](std::size_t input) {
  const Value& value = of_any_type(input);
  if (value.type == Type::text) fail(in_quotes(operation_.inputs[input]), " holds texts");
  if (value.type == Type::half)
    fail(in_quotes(operation_.inputs[input]), " holds 16-bit floats; export the model in 32 bits");
  return value;
}

Values Call::inputs() {
  Values all{(*this)[0]};
  while (all.size() < inputs_.size()) all.push_back((*this)[all.size()]);
  return all;
}

const Value& Call::constant(std::size_t input, const char* role) {
  const Value& value = (*this)[input];
  if (!value.is_constant())
    fail("its ", role, ", ", in_quotes(operation_.inputs[input]),
         ", must be constant, but depends on an input; --value fixes one");
  return value;
}

Integers Call::integers(std::size_t input, const char* role) {
  return to_integers(*constant(input, role).numbers);
}

const Attribute& Call::attribute(const std::string& name, Holds holds) {
  if (!has(name)) fail("it lacks the attribute ", name);
  read_attributes_.insert(name);
  const Attribute& found = operation_.attributes.at(name);
  if (found.holds != holds) fail("its attribute ", name, " has the wrong type");
  return found;
}

double Call::single(const std::string& name, Holds holds) {
  const Numbers& numbers = attribute(name, holds).numbers;
  if (numbers.size() != 1 || std::isnan(numbers[0]))
    fail("its attribute ", name, " is not one number");
  return numbers[0];
}

std::int64_t Call::integer(const std::string& name, std::optional<std::int64_t> usual) {
  return usual && !has(name) ? *usual : to_integers({single(name, Holds::integers)})[0];
}

bool Call::flag(const std::string& name, bool usual) { return integer(name, usual ? 1 : 0) != 0; }

double Call::real(const std::string& name, std::optional<double> usual) {
  return usual && !has(name) ? *usual : single(name, Holds::reals);
}

Integers Call::integers(const std::string& name, const std::optional<Integers>& usual) {
  return usual && !has(name) ? *usual : to_integers(attribute(name, Holds::integers).numbers);
}

std::string Call::choice(const std::string& name, std::initializer_list<const char*> supported) {
  if (!has(name)) return *supported.begin();
  std::string given = joined_text(attribute(name, Holds::texts).texts);
  if (std::find(supported.begin(), supported.end(), given) == supported.end())
    fail(name, " = ", in_quotes(given), " is not supported");
  return given;
}

void Call::require(const std::string& name, std::int64_t usual) {
  if (integer(name, usual) != usual) fail(name, " = ", integer(name), " is not supported");
}

std::optional<Integers> Call::list(const char* name, std::size_t input) {
  if (has(std::string{name})) return integers(name);
  if (has(input)) return integers(input, name);
  return {};
}

Values Call::run(const std::string& subgraph) {
  return run_body_(*attribute(subgraph, Holds::graph).graph);
}

void Call::refuse_unread() const {
  for (const auto& [name, attribute] : operation_.attributes) {
    if (!read_attributes_.contains(name))
      fail("the attribute ", in_quotes(name), " is not supported");
  }
  for (std::size_t input = 0; input < inputs_.size(); ++input) {
    if (has(input) && !read_inputs_.contains(input))
      fail("input ", input + 1, ", ", in_quotes(operation_.inputs[input]), ", is not supported");
  }
}

Integers to_integers(const Numbers& numbers) {
  constexpr double largest = 0x1p40;
  Integers integers;
  integers.reserve(numbers.size());
  for (const double number : numbers) {
    if (std::trunc(number) != number) fail("expected a whole number, found ", number);
    integers.push_back(static_cast<std::int64_t>(std::clamp(number, -largest, largest)));
  }
  return integers;
}

std::size_t axis_in(std::int64_t axis, std::size_t rank) {
  if (axis < -to_signed(rank) || axis >= to_signed(rank))
    fail("there is no axis ", axis, " among ", rank);
  return to_size(axis < 0 ? axis + to_signed(rank) : axis);
}

Dims axes_in(const Integers& axes, std::size_t rank) {
  Dims found;
  for (const std::int64_t axis : axes) {
    if (index_of(found, axis_in(axis, rank)) != none) fail("it names axis ", axis, " twice");
    found.push_back(axis_in(axis, rank));
  }
  return found;
}

Dims to_sizes(const Integers& numbers, const char* role, std::int64_t least) {
  for (const std::int64_t number : numbers) {
    if (number < least || number > to_signed(limits::constant_size))
      fail("its ", role, " cannot be ", number);
  }
  return {numbers.begin(), numbers.end()};
}

Value vector_of(Numbers numbers, Type type) {
  const Dims shape{numbers.size()};
  return {make_tensor(shape, std::move(numbers)), type};
}

Value positions_up_to(std::size_t count) {
  const Dims positions = counting(count);
  return vector_of({positions.begin(), positions.end()}, Type::whole);
}

}  // namespace tautnn::importer
