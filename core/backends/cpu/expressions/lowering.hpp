#pragma once

#include <span>
#include <vector>

#include "backends/cpu/expressions/kernels.hpp"

namespace ballast::cpu {

// Which of a routine's arguments the place given for a result may coincide with.
enum class Aliasing { none, any, same_component };

// How a Function is to be called.
struct Interface {
  std::vector<DType> arguments;  // a map's inputs as they are stored, or else parameters
  bool loads = false;
  uint32_t uniform_inputs = 0;  // a bit for each input that has one value for all elements
  std::vector<NodeId> results;
  std::span<const DType> outputs{};  // where there are any, results are packed into elements of these
  Aliasing aliasing = Aliasing::none;
};

// A function as kernel calls over numbered values, of which the first are its arguments.
struct Listing {
  struct Value {
    int64_t bytes;
    bool uniform;
  };
  struct Leaf {
    int32_t value;
    Node node;  // a scalar or a constant
  };

  std::vector<Value> values;
  std::vector<Leaf> leaves;
  std::vector<Instruction> prologue;  // gives the uniform values
  std::vector<Instruction> body;
  std::vector<int32_t> results;  // never uniform
};

// For each node, whether it has one value for all elements.
std::vector<bool> find_uniform_nodes(const Function& function, uint32_t uniform_inputs);

Listing lower(const Function& function, const Interface& interface);

}  // namespace ballast::cpu
