#include "conformance/case.hpp"

#include <sstream>

#include "conformance/placement.hpp"
#include "conformance/routine.hpp"

namespace ballast::test {
namespace {

constexpr std::array kLayoutNames{"row",     "column",   "padded row", "padded column", "offset",
                                  "stepped", "reversed", "flipped",    "broadcast"};
constexpr std::array kSuffixes{"", "_new", "_host"};

std::ostream& operator<<(std::ostream& out, const Shape& shape) {
  out << '(';
  for (size_t i = 0; i < shape.size(); ++i) out << (i > 0 ? ", " : "") << shape[i];
  return out << ')';
}

void print_flags(std::ostream& out, const Case& c) {
  const Routine& routine = *c.routine;
  if (routine.takes(kAlpha)) out << " alpha=" << c.alpha;
  if (routine.takes(kBeta)) out << " beta=" << c.beta;
  if (routine.takes(kUplo)) out << (c.uplo == BALLAST_LOWER ? " lower" : " upper");
  if (routine.takes(kSide)) out << (c.side == BALLAST_LEFT ? " left" : " right");
  if (routine.takes(kOp)) out << " op=" << "?NTC"[c.op];
  if (routine.takes(kOpB)) out << " op_b=" << "?NTC"[c.op_b];
  if (routine.takes(kStructure)) out << " structure=" << "?TSH"[c.structure];
  if (c.unit_diagonal) out << " unit_diagonal";
  if (c.implied_rows) out << " m=-1";
  if (routine.packing == Packing::packed) out << (c.order == BALLAST_ROW_MAJOR ? " row_major" : " column_major");
}

}  // namespace

std::string to_text(const Case& c) {
  std::ostringstream out;
  out << c.routine->name << kSuffixes[static_cast<size_t>(c.delivery)];
  print_flags(out, c);
  const std::vector<Operand> operands = operands_of(c);
  for (size_t i = 0; i < operands.size(); ++i) {
    const Operand& operand = operands[i];
    const Placement placement = place(c, operand, i);
    out << "\n  " << operand.name << ": " << dtype_name(operand.dtype) << ' ' << operand.rows << 'x' << operand.cols;
    if (operand.packing == Packing::band) out << " kl=" << operand.kl << " ku=" << operand.ku;
    out << ", " << kLayoutNames[static_cast<size_t>(c.layouts[i])] << ", shape " << placement.shape << " strides "
        << placement.strides << " offset " << placement.offset << " of " << placement.length;
    if (static_cast<int>(i) == c.overlapping) out << ", in the output's buffer";
  }
  return out.str();
}

}  // namespace ballast::test
