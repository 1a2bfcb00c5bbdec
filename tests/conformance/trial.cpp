#include "conformance/trial.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <sstream>

#include "conformance/placement.hpp"

namespace ballast::test {
namespace {

template <class... Parts>
[[noreturn]] void reject(const Parts&... parts) {
  std::ostringstream text;
  text.precision(17);
  (text << ... << parts);
  throw std::runtime_error(text.str());
}

// Fills memory with signalling NaNs. Reading one spoils the result, and even scaling one in place changes its bits.
void poison(ballast_dtype dtype, std::byte* memory, size_t bytes) {
  const ballast_dtype part = real_dtype(dtype);
  const uint64_t bits = part == BALLAST_FLOAT16    ? 0x7c05
                        : part == BALLAST_BFLOAT16 ? 0x7f85
                        : part == BALLAST_FLOAT32  ? 0x7f800005
                                                   : 0x7ff0000000000005;
  const size_t width = dtype_bytes(part);
  for (size_t at = 0; at < bytes; at += width) std::memcpy(memory + at, &bits, width);
}

// The host's copies of one allocation.
struct Buffer {
  Bytes before;
  Bytes after;
  Array array;
};

// An operand in its buffer.
struct Placed : Operand {
  Placement placement;
  std::vector<Slot> stored;
  Buffer* buffer;
  int64_t width;

  int64_t byte_of(int64_t start, const Slot& slot) const { return (start + placement.distance_to(slot)) * width; }
  bool has_real_diagonal() const { return structure == Structure::hermitian && is_complex(dtype); }
};

class Trial {
 public:
  Trial(const Case& c, ballast_device device) : case_(c), device_(device), random_(c.seed) {
    lay_out();
    // Inputs come last, so that a triangle under an output keeps its diagonal.
    for (size_t i = operands_.size(); i-- > 0;)
      fill(operands_[i], c.overlapping < 0 && c.layouts[i] != Layout::broadcast);
  }

  void run(const Sabotage& sabotage) {
    Call call{case_};
    for (size_t i = 0; i < operands_.size(); ++i) {
      if (is_given(operands_[i])) call.arrays[i] = upload(operands_[i]);
    }
    if (sabotage) sabotage(call);
    const int64_t copies = figure(device_, BALLAST_DEVICE_STAGING_COPIES);
    check(call.routine->entries[static_cast<size_t>(case_.delivery)](call));
    if (needs_no_copy() && figure(device_, BALLAST_DEVICE_STAGING_COPIES) != copies) reject("an operand was copied");
    for (Buffer& buffer : buffers_) {
      if (buffer.array != 0) buffer.after = download_bytes(buffer.array);
    }
    if (case_.delivery != Delivery::into) receive(call, operands_.back());
  }

  void judge() {
    if (!returns_at_once()) {
      for (int64_t item = 0; item < size_of(case_.batch); ++item) judge_item(item);
    }
    for (const Placed& operand : operands_) judge_guards(operand);
  }

 private:
  bool is_given(const Operand& operand) const { return !operand.output || case_.delivery == Delivery::into; }

  void lay_out() {
    const std::vector<Operand> operands = operands_of(case_);
    for (size_t i = 0; i < operands.size(); ++i) {
      Buffer& buffer = buffers_[static_cast<int>(i) == case_.overlapping ? operands.size() - 1 : i];
      Placed& operand = operands_.emplace_back(Placed{operands[i], place(case_, operands[i], i), operands[i].slots(),
                                                      &buffer, dtype_bytes(operands[i].dtype)});
      buffer.before.resize(std::max<size_t>(buffer.before.size(), operand.placement.length * operand.width));
      // A result that the library makes starts as zeros.
      if (is_given(operand)) poison(operand.dtype, buffer.before.data(), buffer.before.size());
      operand.read = operand.read && is_given(operand);
    }
  }

  Number draw(const Operand& operand, const Slot& slot) {
    if (case_.sparse && &operand == &operands_.front() && slot.i != slot.j && !random_.one_in(100)) return 0;
    const Number value = random_.number();
    if (case_.routine->takes(kCompares)) {
      // Few enough values for ties, and few enough bits that |re| + |im| is exact.
      const auto steps = static_cast<double>(std::bit_ceil<uint64_t>(std::min<int64_t>(operand.rows, 1 << 16)));
      return Number{std::round(value.real() * steps), std::round(value.imag() * steps)} / steps;
    }
    if (!case_.routine->takes(kSolves) || operand.output) return value;
    // These keep the inverse of a triangle, and so the solution, in range.
    if (slot.i != slot.j) return value / std::sqrt(static_cast<double>(operand.kl + operand.ku));
    return value + std::copysign(1.0, value.real());
  }

  // `alone` says that no other element lies at the same address.
  void fill(const Placed& operand, bool alone) {
    if (!operand.read) return;
    for (int64_t item = 0; item < size_of(case_.batch); ++item) {
      const int64_t start = operand.placement.start_of(case_.batch, item);
      for (const Slot& slot : operand.stored) {
        std::byte* element = &operand.buffer->before[operand.byte_of(start, slot)];
        encode(operand.dtype, draw(operand, slot), element);
        if (alone && slot.i == slot.j && operand.has_real_diagonal()) {
          poison(operand.dtype, element + operand.width / 2, operand.width / 2);
        }
      }
    }
  }

  Array upload(const Placed& operand) const {
    Buffer& buffer = *operand.buffer;
    const int64_t bytes = std::ssize(buffer.before);
    if (buffer.array == 0) {
      buffer.array = upload_bytes(device_, operand.dtype, buffer.before.data(), bytes, {bytes / operand.width});
    }
    return view(buffer.array, operand.placement.shape, operand.placement.strides, operand.placement.offset);
  }

  void receive(const Call& call, const Placed& result) const {
    Bytes& after = result.buffer->after;
    if (case_.delivery == Delivery::host) {
      const bool index = result.dtype == BALLAST_INT64;
      after.resize(result.width);
      encode(result.dtype, index ? Number(call.host.integer) : Number(call.host.real, call.host.imag), after.data());
      return;
    }
    const auto dtype = static_cast<ballast_dtype>(describe(call.made).dtype);
    if (dtype != result.dtype) reject("the new array is ", dtype_name(dtype));
    if (shape_of(call.made) != result.placement.shape) reject("the new array has another shape");
    after = download_bytes(call.made);
  }

  bool needs_no_copy() const {
    return case_.overlapping < 0 && std::ranges::max(case_.layouts) <= Layout::offset &&
           std::ranges::count(case_.batchings, Batching::interleaved) == 0;
  }

  // As in BLAS, a Hermitian update that adds nothing does not even clear the imaginary parts of the diagonal.
  bool returns_at_once() const {
    const Placed& result = operands_.back();
    const bool adds_nothing = case_.alpha == 0.0 || operands_.front().stored.empty();
    return result.structure == Structure::hermitian && result.read && adds_nothing &&
           (case_.beta == 1.0 || !case_.routine->takes(kBeta));
  }

  Dense expand(const Placed& operand, const Bytes& bytes, int64_t item) const {
    Dense dense{operand.rows, operand.cols};
    const int64_t start = operand.placement.start_of(case_.batch, item);
    for (const Slot& slot : operand.stored) {
      Number value = decode(operand.dtype, &bytes[operand.byte_of(start, slot)]);
      if (slot.i == slot.j && operand.has_real_diagonal()) value.imag(0);
      if (operand.structure == Structure::symmetric) dense(slot.j, slot.i) = value;
      if (operand.structure == Structure::hermitian) dense(slot.j, slot.i) = std::conj(value);
      dense(slot.i, slot.j) = value;
    }
    for (int64_t i = 0; operand.unit_diagonal && i < operand.rows; ++i) dense(i, i) = Number(1);
    return dense;
  }

  void judge_item(int64_t item) {
    Matrices values;
    for (const Placed& operand : operands_) {
      values.push_back(operand.read ? expand(operand, operand.buffer->before, item)
                                    : Dense{operand.rows, operand.cols});
    }
    if (case_.routine->takes(kSolves) && case_.alpha != 0.0) {
      judge_solution(values, item);
    } else {
      case_.routine->family.define(case_, values);
      for (size_t i = 0; i < operands_.size(); ++i) {
        if (operands_[i].output) judge_output(operands_[i], values[i], item);
      }
    }
  }

  void judge_output(const Placed& operand, const Dense& expected, int64_t item) const {
    const int64_t start = operand.placement.start_of(case_.batch, item);
    for (const Slot& slot : operand.stored) {
      const Number got = decode(operand.dtype, &operand.buffer->after[operand.byte_of(start, slot)]);
      compare(operand, "", got, expected(slot.i, slot.j), item, slot);
      if (slot.i == slot.j && operand.has_real_diagonal() && got.imag() != 0) {
        reject(operand.name, " has ", got, " on its diagonal, at ", slot.i, " of item ", item);
      }
      accept(operand, start, slot);
    }
  }

  // The backward error: the solution, multiplied out, has to give the right-hand side to within rounding.
  void judge_solution(Matrices& values, int64_t item) const {
    const Placed& solution = operands_.back();
    const Dense wanted = case_.alpha * values.back();
    values.back() = expand(solution, solution.buffer->after, item);
    Case product = case_;
    product.alpha = 1;
    case_.routine->family.define(product, values);
    const int64_t start = solution.placement.start_of(case_.batch, item);
    for (const Slot& slot : solution.stored) {
      compare(solution, ", the right-hand side,", wanted(slot.i, slot.j), values.back()(slot.i, slot.j), item, slot);
      accept(solution, start, slot);
    }
  }

  void compare(const Placed& operand, const char* role, const Exact& got, const Exact& expected, int64_t item,
               const Slot& slot) const {
    const bool equal_terms = std::ranges::max(case_.layouts) == Layout::broadcast;
    const double allowed = tolerance(expected, case_.dtype, operand.dtype, equal_terms);
    // A long sum can pass float16's range, and infinity is then its right rounding.
    const bool overflows = operand.dtype == BALLAST_FLOAT16 && std::isinf(got.real) &&
                           rounded(BALLAST_FLOAT16, static_cast<double>(expected.real)).real() == got.real;
    if (std::isfinite(allowed) && (overflows || std::abs(got.real - expected.real) <= allowed) &&
        std::abs(got.imag - expected.imag) <= allowed) {
      return;
    }
    reject(operand.name, '(', slot.i, ", ", slot.j, ") of item ", item, role, " is ", Number(got.real, got.imag),
           ", but the oracle gives ", Number(expected.real, expected.imag), " within ", allowed);
  }

  // Takes a judged element out of the comparison of the buffers.
  static void accept(const Placed& operand, int64_t start, const Slot& slot) {
    const int64_t at = operand.byte_of(start, slot);
    std::memcpy(&operand.buffer->after[at], &operand.buffer->before[at], operand.width);
  }

  static void judge_guards(const Placed& operand) {
    const Buffer& buffer = *operand.buffer;
    if (buffer.before == buffer.after) return;
    const int64_t at = (std::ranges::mismatch(buffer.before, buffer.after).in1 - buffer.before.begin()) / operand.width;
    reject("element ", at, " of the buffer of ", operand.name, " had to stay ",
           decode(operand.dtype, &buffer.before[at * operand.width]),
           ", but was written: ", decode(operand.dtype, &buffer.after[at * operand.width]));
  }

  const Case& case_;
  ballast_device device_;
  Random random_;
  std::array<Buffer, kMaxOperands> buffers_;
  std::vector<Placed> operands_;
};

}  // namespace

std::string fault_in(const Case& c, ballast_device device, const Sabotage& sabotage) {
  try {
    Trial trial(c, device);
    trial.run(sabotage);
    trial.judge();
    return "";
  } catch (const std::runtime_error& fault) {
    return std::string(fault.what()) + "\nin " + to_text(c);
  }
}

}  // namespace ballast::test
