#pragma once

#include <bit>
#include <concepts>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "backend/program.hpp"
#include "base/scalar.hpp"

// Writes the nodes of a Function. Wires let the algebra read as algebra: `a * c - b * d` adds three nodes.
namespace ballast::expr {

// What a load or a scalar reads. It is the node's immediate until the Program's inputs and scalars are numbered.
struct Source {
  enum class Origin : uint8_t { argument, position, coordinate, count };

  int32_t number = 0;  // among the inputs and then the captures, or a coordinate's axis
  Origin origin = Origin::argument;
  DType dtype = DType::int64;  // of an array, or the one to which a host number is cast
  uint16_t part = 0;           // 1 for a host number's imaginary part

  static Source of(const Node& node) { return std::bit_cast<Source>(node.immediate); }
  friend bool operator==(const Source&, const Source&) = default;
};

class Wire;

class Builder {
 public:
  // Gives an equal node where there is one, and a constant where the value is known exactly.
  Wire add(const Node& node);
  Wire constant(const Scalar& value, DType dtype);
  Wire leaf(Opcode opcode, const Source& source);

  // The nodes that `results` need.
  [[nodiscard]] Function extract(std::span<const Wire> results) const;

  // Weak values, by node and dtype, that have already adopted that dtype.
  std::map<std::pair<NodeId, DType>, NodeId>& adoptions() { return adoptions_; }

 private:
  friend class Wire;
  struct Hash {
    size_t operator()(const Node& node) const;
  };

  std::vector<Node> nodes_;
  std::unordered_map<Node, NodeId, Hash> ids_;
  std::map<std::pair<NodeId, DType>, NodeId> adoptions_;
};

class Wire {
 public:
  Wire() = default;
  Wire(Builder& builder, NodeId id) : builder_(&builder), id_(id) {}

  [[nodiscard]] Builder& builder() const { return *builder_; }
  [[nodiscard]] NodeId id() const { return id_; }
  [[nodiscard]] Node node() const { return builder_->nodes_[id_]; }
  [[nodiscard]] DType type() const { return node().type; }
  [[nodiscard]] Wire operand(int which) const { return {*builder_, node().operands[which]}; }
  [[nodiscard]] std::optional<Scalar> constant() const;

  // A constant of this wire's type.
  [[nodiscard]] Wire like(double value) const { return builder_->constant(Scalar::of_real(value), type()); }
  template <std::integral Integer>
  [[nodiscard]] Wire like(Integer value) const {
    return builder_->constant(Scalar::of_integer(static_cast<int64_t>(value)), type());
  }

 private:
  Builder* builder_ = nullptr;
  NodeId id_ = kNoNode;
};

// The result has the type of `a`.
Wire apply(Opcode opcode, Wire a, Wire b = {});
Wire compare(Opcode opcode, Wire a, Wire b);
Wire select(Wire condition, Wire if_true, Wire if_false);
Wire convert(Wire a, DType type);
// Between a float and the unsigned integer of its width.
Wire bitcast(Wire a);
// One of kMathFunctions.
Wire call(std::string_view function, Wire a, Wire b = {});

inline Wire operator+(Wire a, Wire b) { return apply(Opcode::add, a, b); }
inline Wire operator-(Wire a, Wire b) { return apply(Opcode::subtract, a, b); }
inline Wire operator*(Wire a, Wire b) { return apply(Opcode::multiply, a, b); }
inline Wire operator/(Wire a, Wire b) { return apply(Opcode::divide, a, b); }
inline Wire operator&(Wire a, Wire b) { return apply(Opcode::bit_and, a, b); }
inline Wire operator|(Wire a, Wire b) { return apply(Opcode::bit_or, a, b); }
inline Wire operator^(Wire a, Wire b) { return apply(Opcode::bit_xor, a, b); }
inline Wire operator<<(Wire a, int count) { return apply(Opcode::shift_left, a, a.like(count)); }
inline Wire operator>>(Wire a, int count) { return apply(Opcode::shift_right, a, a.like(count)); }
inline Wire operator-(Wire a) { return apply(Opcode::negate, a); }
inline Wire operator~(Wire a) { return apply(Opcode::bit_not, a); }
inline Wire operator<(Wire a, Wire b) { return compare(Opcode::less, a, b); }
inline Wire operator>(Wire a, Wire b) { return b < a; }
inline Wire equal(Wire a, Wire b) { return compare(Opcode::equal, a, b); }
inline Wire differ(Wire a, Wire b) { return compare(Opcode::not_equal, a, b); }
inline Wire is_zero(Wire a) { return equal(a, a.like(0)); }
inline Wire is_negative(Wire a) { return a < a.like(0); }
inline Wire abs(Wire a) { return apply(Opcode::abs, a); }
inline Wire sqrt(Wire a) { return apply(Opcode::sqrt, a); }
inline Wire min(Wire a, Wire b) { return apply(Opcode::min, a, b); }
inline Wire max(Wire a, Wire b) { return apply(Opcode::max, a, b); }

}  // namespace ballast::expr
