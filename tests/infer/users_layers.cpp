#include "infer/users_layers.hpp"

TEST_CASE_TEMPLATE("users' layers", Backend, tautnn::Cpu, tautnn::PureXtensor) {
  users_layers::check_all<Backend>();
}
