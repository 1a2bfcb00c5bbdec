#include "expr/laws.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <cstring>
#include <initializer_list>
#include <tuple>

#include "base/platform.hpp"
#include "expr/advice.hpp"
#include "expr/scalars.hpp"
#include "expr/typing.hpp"
#include "runtime/registry.hpp"
#include "runtime/stream.hpp"

namespace ballast::expr {
namespace {

// Magnitudes differ, so that no arg-max meets a tie, and sums are exact. No two or three add up to zero.
constexpr int64_t kSamples = 8;
constexpr std::array<double, kSamples> kReals{2, 3, 0.5, -1.25, 0.875, -4.5, -0.3125, 1.625};
constexpr std::array<double, kSamples> kIntegers{2, 3, 5, -1, 4, -13, -15, 17};
// One trial for each ordered choice of three samples.
constexpr int64_t kTrials = kSamples * kSamples * kSamples;

// One number a trial, in host memory.
class Column {
 public:
  explicit Column(DType dtype)
      : part_(compute_type(dtype)), complex_(is_complex(dtype)), bytes_(kTrials * size_of(this->dtype())) {}

  [[nodiscard]] DType dtype() const { return complex_ ? complex_of(part_) : part_; }
  [[nodiscard]] Operand operand() const { return {const_cast<std::byte*>(bytes_.data()), 0, {1}}; }

  [[nodiscard]] Scalar at(int64_t trial) const {
    return complex_ ? Scalar::of_complex(part(2 * trial).real, part(2 * trial + 1).real) : part(trial);
  }
  void set(int64_t trial, const Scalar& value) {
    set_part(complex_ ? 2 * trial : trial, value);
    if (complex_) set_part(2 * trial + 1, imaginary_part(value));
  }

 private:
  [[nodiscard]] Scalar part(int64_t position) const {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes_[position * size_of(part_)], size_of(part_));
    return from_bits(bits, part_);
  }
  void set_part(int64_t position, const Scalar& value) {
    const uint64_t bits = to_bits(value, part_);
    std::memcpy(&bytes_[position * size_of(part_)], &bits, size_of(part_));
  }

  DType part_;
  bool complex_;
  std::vector<std::byte> bytes_;
};

// The inputs or the accumulator of each trial.
using Columns = std::vector<Column>;

using TrialSet = std::bitset<kTrials>;

bool are_equal(const Scalar& a, const Scalar& b) {
  return a.integer == b.integer && a.real == b.real && a.imag == b.imag;
}

// Whether it has two finite values.
bool varies(const Column& column) {
  std::optional<Scalar> first;
  for (int64_t trial = 0; trial < kTrials; ++trial) {
    const Scalar value = column.at(trial);
    if (!std::isfinite(value.real + value.imag)) continue;
    if (!first) first = value;
    if (!are_equal(*first, value)) return true;
  }
  return false;
}

// The trials in which the map gives two tuples the same key, and the combiner keeps one of them, as an arg-max may.
TrialSet ties(const Columns& a, const Columns& b, const Columns& ab, const Columns& ba) {
  std::vector<size_t> keys;
  for (size_t part = 0; part < a.size(); ++part) {
    if (varies(a[part])) keys.push_back(part);
  }
  TrialSet tied;
  for (int64_t trial = 0; trial < kTrials; ++trial) {
    const auto agree = [trial](const Column& x, const Column& y) { return are_equal(x.at(trial), y.at(trial)); };
    const auto is_kept = [&](const Columns& result) {
      return std::ranges::equal(result, a, agree) || std::ranges::equal(result, b, agree);
    };
    const bool share_a_key = std::ranges::any_of(keys, [&](size_t key) { return agree(a[key], b[key]); });
    tied[trial] = share_a_key && is_kept(ab) && is_kept(ba);
  }
  return tied;
}

// The combiner as a map whose inputs are the components of one accumulator and then of the other.
Function loading_parameters(const Compiled& compiled) {
  std::vector<std::pair<Opcode, uint64_t>> loads;
  for (uint64_t input = 0; input < 2 * compiled.accumulator.size(); ++input) {
    loads.emplace_back(Opcode::load, input);
    if (is_complex(compiled.accumulator[input % compiled.accumulator.size()]))
      loads.emplace_back(Opcode::load_imag, input);
  }
  Function combine = compiled.program.combine;
  for (Node& node : combine.nodes) {
    if (node.opcode == Opcode::parameter) std::tie(node.opcode, node.immediate) = loads[node.immediate];
  }
  return combine;
}

// Looser where the combiner computes in fewer bits.
double tolerance_of(const Function& combine) {
  double tolerance = 1e-9;
  for (const Node& node : combine.nodes) {
    if (node.opcode == Opcode::round_to_float16 || node.opcode == Opcode::round_to_bfloat16) return 0.05;
    if (node.type == DType::float32) tolerance = 1e-4;
  }
  return tolerance;
}

class Trials {
 public:
  Trials(const Request& request, const Compiled& compiled)
      : request_(request), compiled_(compiled), combine_(loading_parameters(compiled)) {
    // The verdict is kept for later calls, so it must not depend on this one's values.
    for (const Source& source : compiled.scalars) {
      scalars_.push_back(to_bits(Scalar::of_integer(2 + source.number % 3), source.dtype));
    }
  }

  void check() const {
    const double scale = telling_scale();
    const Columns a = mapped(kSamples * kSamples, scale);
    const Columns b = mapped(kSamples, scale);
    const Columns c = mapped(1, scale);
    const Columns ab = combined(a, b);
    if (request_.signature.mode == Mode::reduce) {
      const Columns ba = combined(b, a);
      if (const int64_t t = counter_example(ab, ba, {&a, &b}, ties(a, b, ab, ba)); t >= 0) {
        refuse("commutative", concat("f(", show(a, t), ", ", show(b, t), ") is ", show(ab, t), " but f(", show(b, t),
                                     ", ", show(a, t), ") is ", show(ba, t)));
      }
    }
    const Columns bc = combined(b, c);
    const Columns left = combined(ab, c);
    const Columns right = combined(a, bc);
    if (const int64_t t = counter_example(left, right, {&a, &b, &c, &ab, &bc}); t >= 0) {
      refuse("associative",
             concat("f(f(", show(a, t), ", ", show(b, t), "), ", show(c, t), ") is ", show(left, t), " but f(",
                    show(a, t), ", f(", show(b, t), ", ", show(c, t), ")) is ", show(right, t)));
    }
  }

 private:
  // Runs an ordinary map on the CPU, so that there is no second evaluator to keep in step with the first.
  [[nodiscard]] Columns run(const Function& function, std::initializer_list<const Columns*> arguments) const {
    Program program = map_program(function, {});
    std::vector<Operand> inputs;
    for (const Columns* argument : arguments) {
      for (const Column& column : *argument) {
        program.inputs.push_back({column.dtype()});
        inputs.push_back(column.operand());
      }
    }
    Columns results(compiled_.accumulator.begin(), compiled_.accumulator.end());
    std::vector<Operand> outputs;
    for (const Column& column : results) {
      program.outputs.push_back(column.dtype());
      outputs.push_back(column.operand());
    }
    find_device("cpu").default_stream().run({}, Map{{program, {kTrials}, inputs, outputs, scalars_}});
    return results;
  }

  [[nodiscard]] Scalar sample(const Source& source, int64_t number, double scale) const {
    if (source.origin != Source::Origin::argument) return Scalar::of_integer(number);
    if (source.number >= request_.signature.input_count) return Scalar::of_integer(2);
    const int64_t place = (number + 3 * source.number) % kSamples;
    if (source.dtype == DType::boolean) return Scalar::of_integer(place % 2);
    if (is_complex(source.dtype))
      return Scalar::of_complex(scale * kReals[place], scale * kReals[(place + 1) % kSamples] / 2);
    const double value = scale * (is_float(source.dtype) ? kReals : kIntegers)[place];
    // Several inputs that feed a tuple may hold counts or weights, for which laws hold only above zero.
    const bool weights = request_.signature.input_count > 1 && compiled_.accumulator.size() > 1;
    return Scalar::of_real(weights || kind(source.dtype) == Kind::unsigned_integer ? std::abs(value) : value);
  }

  // Trial t gets the mapped sample t / period.
  [[nodiscard]] Columns mapped(int64_t period, double scale) const {
    Columns inputs;
    for (const Source& source : compiled_.inputs) {
      Column& column = inputs.emplace_back(source.dtype);
      for (int64_t trial = 0; trial < kTrials; ++trial)
        column.set(trial, sample(source, trial / period % kSamples, scale));
    }
    return run(compiled_.program.map, {&inputs});
  }

  // A map such as sqrt(x - 10) or max(x - 10, 0) leaves nothing to test of small samples.
  [[nodiscard]] double telling_scale() const {
    for (const double scale : {1.0, 0x1p5, 0x1p10, 0x1p20, 0x1p-5}) {
      if (std::ranges::any_of(mapped(1, scale), varies)) return scale;
    }
    return 1;
  }

  [[nodiscard]] Columns combined(const Columns& earlier, const Columns& later) const {
    return run(combine_, {&earlier, &later});
  }

  // The first trial in which the two differ by more than rounding can explain, or -1.
  [[nodiscard]] int64_t counter_example(const Columns& left, const Columns& right, std::vector<const Columns*> operands,
                                        const TrialSet& skipped = {}) const {
    const double tolerance = tolerance_of(compiled_.program.combine);
    operands.insert(operands.end(), {&left, &right});
    for (int64_t trial = 0; trial < kTrials; ++trial) {
      double scale = 0;
      for (const Columns* operand : operands) {
        for (const Column& part : *operand) scale += std::abs(part.at(trial).real) + std::abs(part.at(trial).imag);
      }
      if (!std::isfinite(scale) || skipped[trial]) continue;
      for (size_t part = 0; part < left.size(); ++part) {
        const Scalar x = left[part].at(trial);
        const Scalar y = right[part].at(trial);
        if (x.integer != y.integer || std::abs(x.real - y.real) + std::abs(x.imag - y.imag) > tolerance * scale)
          return trial;
      }
    }
    return -1;
  }

  static std::string show(const Columns& components, int64_t trial) {
    std::string text;
    for (const Column& component : components) text += (text.empty() ? "" : ", ") + describe(component.at(trial));
    return components.size() > 1 ? concat('(', text, ')') : text;
  }

  [[noreturn]] void refuse(std::string_view law, const std::string& example) const {
    constexpr size_t kQuoted = 200;
    fail(Status::invalid_expression, "combine `", request_.combine.substr(0, kQuoted),
         request_.combine.size() > kQuoted ? "...`" : "`", " is not ", law, ": ", example, ". ", advice(request_));
  }

  const Request& request_;
  const Compiled& compiled_;
  Function combine_;
  std::vector<uint64_t> scalars_;
};

}  // namespace

void check_laws(const Request& request, const Compiled& compiled) {
  const platform::FloatModeGuard exact_samples;
  Trials(request, compiled).check();
}

}  // namespace ballast::expr
