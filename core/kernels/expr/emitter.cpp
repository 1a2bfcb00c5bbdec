#include "kernels/expr/emitter.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace ballast::kernels {
namespace {

using Text = const std::string&;

bool is_signed(DType type) { return kind(type) == Kind::signed_integer; }
int width_of(DType type) { return 8 * value_bytes(type); }
std::string_view unsigned_type(DType type) { return width_of(type) == 64 ? "u64" : "u32"; }
std::string as_unsigned(DType type, Text value) { return concat('(', unsigned_type(type), ')', value); }

std::string to_bits(DType type, Text value) { return concat(value_type(type), "_bits(", value, ')'); }

std::string from_bits(DType type, Text bits) { return concat("bits_", value_type(type), '(', bits, ')'); }

std::string constant(DType type, uint64_t bits) { return from_bits(type, concat(bits, 'u')); }

std::string power_of_two(DType type, int exponent) {
  return concat("0x1p", exponent, type == DType::float32 ? "f" : "");
}

// Signed overflow is undefined in both languages, so integers compute unsigned.
std::string arithmetic(DType type, Text a, char symbol, Text b) {
  if (is_float(type)) return concat(a, ' ', symbol, ' ', b);
  return from_bits(type, concat(as_unsigned(type, a), ' ', symbol, ' ', as_unsigned(type, b)));
}

// The divisor itself is made safe, since a compiler may divide before it selects.
std::string integer_division(DType type, Text a, char symbol, Text b) {
  const std::string traps = is_signed(type) ? concat('(', b, " == 0 || ", b, " == -1)") : concat(b, " == 0");
  std::string safe = concat('(', a, ' ', symbol, " (", traps, " ? 1 : ", b, "))");
  if (symbol == '%') return safe;
  if (!is_signed(type)) return concat(b, " == 0 ? 0 : ", safe);
  return concat(b, " == 0 ? 0 : ", b, " == -1 ? ", arithmetic(type, "0", '-', a), " : ", safe);
}

// Equal floats differ at most in the sign of zero, which `signs` settles.
std::string extreme(DType type, Text a, char beats, Text b, char signs) {
  if (!is_float(type)) return concat(a, ' ', beats, ' ', b, " ? ", a, " : ", b);
  return concat(a, " == ", b, " ? ", from_bits(type, concat(to_bits(type, a), ' ', signs, ' ', to_bits(type, b))),
                " : (", a, ' ', beats, ' ', b, ") || (", a, " != ", a, ") ? ", a, " : ", b);
}

std::string shift(const Node& node, Text a, Text b) {
  const DType type = node.type;
  const std::string fits = concat(as_unsigned(type, b), " < ", width_of(type));
  if (node.opcode == Opcode::shift_right && is_signed(type)) {
    return concat(a, " >> (", fits, " ? ", b, " : ", width_of(type) - 1, ')');
  }
  const std::string_view symbol = node.opcode == Opcode::shift_left ? " << " : " >> ";
  return concat(fits, " ? ", from_bits(type, concat(as_unsigned(type, a), symbol, b)), " : 0");
}

std::string conversion(DType to, DType from, Text a) {
  if (to == DType::boolean) return concat(a, " != 0");
  std::string cast = concat('(', value_type(to), ')', a);
  if (is_float(to) || !is_float(from)) return cast;
  const int bits = width_of(to) - (is_signed(to) ? 1 : 0);
  const uint64_t largest = ~uint64_t{0} >> (64 - bits);
  const std::string bound = power_of_two(from, bits);
  const std::string above = concat(a, " >= ", bound, " ? ", constant(to, largest), " : ");
  if (!is_signed(to)) return concat(above, a, " > 0 ? ", cast, " : 0");
  return concat(above, a, " > -", bound, " ? ", cast, " : ", a, " != ", a, " ? 0 : ", constant(to, largest + 1));
}

std::string part_index(DType dtype, int part) { return is_complex(dtype) ? concat("2 * k + ", part) : "k"; }

class Emitter {
 public:
  Emitter(const Program& program, bool packs) : program_(program), packs_(packs) {}

  [[nodiscard]] std::string statements(const Function& function) const {
    std::string text;
    for (size_t id = 0; id < function.nodes.size(); ++id) {
      const Node& node = function.nodes[id];
      text += concat("  const ", value_type(node.type), " v", id, " = ", expression(function, node), ";\n");
    }
    return text;
  }

  [[nodiscard]] std::string returning_item(const Function& function) const {
    std::string text = concat(" {\n", statements(function), "  Item item;\n");
    for (size_t c = 0; c < function.results.size(); ++c)
      text += concat("  item.c", c, " = v", function.results[c], ";\n");
    return text + "  return item;\n}\n";
  }

  [[nodiscard]] std::string setting_outputs(const Function& function) const {
    std::string text = concat(" {\n", statements(function));
    auto result = function.results.begin();
    for (size_t output = 0; output < program_.outputs.size(); ++output) {
      const DType dtype = program_.outputs[output];
      for (int part = 0; part < (is_complex(dtype) ? 2 : 1); ++part) {
        const std::string narrowing =
            is_16_bit(dtype) ? concat("to_", name(dtype)) : concat('(', stored_type(dtype), ')');
        text += concat("  ", run_form(dtype, packs_), "_PUT(", stored_type(dtype), ", y->out", output, ", ",
                       part_index(dtype, part), ", ", narrowing, "(v", *result++, "));\n");
      }
    }
    return text + "}\n";
  }

 private:
  [[nodiscard]] std::string load(uint64_t input, int part) const {
    const DType dtype = program_.inputs[input].dtype;
    std::string stored = concat(run_form(dtype, packs_), "_GET(", stored_type(dtype), ", x->in", input, ", ",
                                part_index(dtype, part), ')');
    if (is_16_bit(dtype)) return concat("from_", name(dtype), '(', stored, ')');
    return dtype == DType::boolean ? concat(stored, " != 0") : stored;
  }

  [[nodiscard]] std::string parameter(uint64_t index) const {
    const size_t components = program_.accumulator.size();
    return index < components ? concat("a.c", index) : concat("b.c", index - components);
  }

  [[nodiscard]] std::string expression(const Function& function, const Node& node) const {
    const DType type = node.type;
    const std::string a = concat('v', node.operands[0]);
    const std::string b = concat('v', node.operands[1]);
    // clang-format off
    switch (node.opcode) {
      case Opcode::load: return load(node.immediate, 0);
      case Opcode::load_imag: return load(node.immediate, 1);
      case Opcode::parameter: return parameter(node.immediate);
      case Opcode::scalar: return from_bits(type, concat("args->scalars[", node.immediate, ']'));
      case Opcode::constant: return constant(type, node.immediate);
      case Opcode::add: return arithmetic(type, a, '+', b);
      case Opcode::subtract: return arithmetic(type, a, '-', b);
      case Opcode::multiply: return arithmetic(type, a, '*', b);
      case Opcode::divide: return is_float(type) ? concat(a, " / ", b) : integer_division(type, a, '/', b);
      case Opcode::remainder: return integer_division(type, a, '%', b);
      case Opcode::negate: return is_float(type) ? concat('-', a) : arithmetic(type, "0", '-', a);
      case Opcode::abs:
        return is_float(type) ? concat("fabs(", a, ')') : concat(a, " < 0 ? ", arithmetic(type, "0", '-', a), " : ", a);
      case Opcode::min: return extreme(type, a, '<', b, '|');
      case Opcode::max: return extreme(type, a, '>', b, '&');
      case Opcode::sqrt: return concat("sqrt(", a, ')');
      case Opcode::floor: return concat("floor(", a, ')');
      case Opcode::ceil: return concat("ceil(", a, ')');
      case Opcode::trunc: return concat("trunc(", a, ')');
      case Opcode::rint: return concat("rint(", a, ')');
      case Opcode::round_to_float16: return concat("from_float16(to_float16(", a, "))");
      case Opcode::round_to_bfloat16: return concat("from_bfloat16(to_bfloat16(", a, "))");
      case Opcode::call: {
        const MathFunction& called = kMathFunctions[node.immediate];
        return concat(called.name, '(', a, called.arity == 2 ? concat(", ", b) : "", ')');
      }
      case Opcode::bit_and: return concat(a, " & ", b);
      case Opcode::bit_or: return concat(a, " | ", b);
      case Opcode::bit_xor: return concat(a, " ^ ", b);
      case Opcode::bit_not: return concat(type == DType::boolean ? '!' : '~', a);
      case Opcode::shift_left:
      case Opcode::shift_right: return shift(node, a, b);
      case Opcode::less: return concat(a, " < ", b);
      case Opcode::less_equal: return concat(a, " <= ", b);
      case Opcode::equal: return concat(a, " == ", b);
      case Opcode::not_equal: return concat(a, " != ", b);
      case Opcode::select: return concat(a, " ? ", b, " : v", node.operands[2]);
      case Opcode::convert: return conversion(type, function.nodes[node.operands[0]].type, a);
      case Opcode::bitcast:
        return is_float(type) ? from_bits(type, a) : to_bits(function.nodes[node.operands[0]].type, a);
    }
    // clang-format on
    fail(Status::internal, "a program has an unknown opcode");
  }

  const Program& program_;
  bool packs_;
};

}  // namespace

std::string_view value_type(DType type) { return stored_type(type == DType::boolean ? DType::uint32 : type); }

int value_bytes(DType type) { return size_of(type) == 8 ? 8 : 4; }

std::string_view stored_type(DType dtype) {
  const DType part = real_part(dtype);
  if (size_of(part) < 4) return is_16_bit(part) ? "u16" : "u8";
  if (is_float(part)) return part == DType::float32 ? "float" : "double";
  if (is_signed(part)) return part == DType::int32 ? "i32" : "i64";
  return unsigned_type(part);
}

std::string_view run_form(DType dtype, bool packs) { return packs && size_of(dtype) < 4 ? "PACKED" : "PLAIN"; }

std::string emit_functions(const Program& program, bool packs) {
  const Emitter emitter(program, packs);
  if (program.accumulator.empty()) {
    return concat("DEVICE void map(const Args* args, const Inputs* x, Outputs* y, i64 k)",
                  emitter.setting_outputs(program.map));
  }
  return concat("DEVICE Item map(const Args* args, const Inputs* x, i64 k)", emitter.returning_item(program.map),
                "DEVICE Item combine(const Args* args, Item a, Item b)", emitter.returning_item(program.combine),
                "DEVICE void finish(const Args* args, Item a, Outputs* y, i64 k)",
                emitter.setting_outputs(program.finish));
}

bool needs_float64(const Program& program) {
  const auto computes = [](const Function& function) {
    return std::ranges::any_of(function.nodes, [](const Node& node) { return node.type == DType::float64; });
  };
  return computes(program.map) || computes(program.combine) || computes(program.finish) ||
         std::ranges::any_of(program.inputs, [](Input input) { return real_part(input.dtype) == DType::float64; });
}

}  // namespace ballast::kernels
