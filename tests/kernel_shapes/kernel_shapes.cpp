// Map, reduce and scan give the prescribed bits in the kernels of every kind of device, and write nothing else.
#include <gtest/gtest.h>

#include <bit>
#include <map>
#include <numeric>
#include <random>

#include "base/checked.hpp"
#include "probe.hpp"
#include "reshaped_device.hpp"

namespace ballast::test {
namespace {

struct Shape {
  const char* name;
  kernels::Limits limits;
  int hashes;
};

constexpr Shape kShapes[] = {
    {"cpu", {4096, 256 << 10, 2, false, true}, 1},
    {"gpu", {1024, 32 << 10, 4, true, true}, 1},
    // Its accumulator is too wide for its local memory.
    {"small_gpu", {24, 4 << 10, 1, true, false}, 3},
};

// Axes in memory from the fastest, each line followed by `gap` unused elements.
struct Layout {
  Layout(const Dims& shape, const Dims& fastest_first, int64_t gap)
      : strides(Dims::filled(shape.rank(), 0)), offset(gap) {
    for (const int64_t axis : fastest_first) {
      strides[static_cast<int>(axis)] = size;
      size = size * shape[static_cast<int>(axis)] + gap;
    }
    size += gap;
  }

  [[nodiscard]] int64_t position(const Dims& shape, int64_t element) const {
    int64_t at = offset;
    for (int axis = shape.rank() - 1; axis >= 0; element /= shape[axis--]) at += element % shape[axis] * strides[axis];
    return at;
  }

  Dims strides;
  int64_t offset;
  int64_t size = 1;
};

Dims row_major(int rank) {
  Dims order;
  while (order.rank() < rank) order.push_back(rank - 1 - order.rank());
  return order;
}

class KernelShapes : public testing::TestWithParam<Shape> {
 protected:
  void SetUp() override {
    static auto& devices = *new std::map<std::string, std::unique_ptr<ReshapedDevice>>;
    std::unique_ptr<ReshapedDevice>& device = devices[GetParam().name];
    if (!device) device = ReshapedDevice::open(GetParam().limits);
    device_ = device.get();
    if (device_ == nullptr) GTEST_SKIP() << "there is no OpenCL device";
  }

  // `run` queues the op and returns its results, for the mapped elements in row-major order. The layout of y is that
  // of x, but reversed on the first axis where there is a gap.
  template <class Run>
  void check(const Program& program, const Dims& shape, const Dims& order, int64_t gap, const Dims& result_shape,
             const Dims& result_order, Run run) {
    SCOPED_TRACE(concat("shape ", shape, ", order ", order, ", gap ", gap));
    const Layout in(shape, order, gap);
    Layout other = in;
    if (gap > 0) other.offset += (shape[0] - 1) * std::exchange(other.strides[0], -in.strides[0]);
    std::vector<float> x(in.size);
    std::vector<uint8_t> y(in.size);
    for (float& value : x) value = std::normal_distribution<float>(0, 1000)(random_);
    for (uint8_t& value : y) value = static_cast<uint8_t>(random_());
    std::vector<Item> items;
    for (int64_t e = 0; e < shape.product(); ++e) {
      items.push_back(mapped(x[in.position(shape, e)], y[other.position(shape, e)], in.position(shape, e), kScalar));
    }

    const Layout out(result_shape, result_order, gap);
    std::vector<uint32_t> sums(out.size, 0xdeadbeef);
    std::vector<uint8_t> hashes(out.size, 0xa5);
    const std::array memory{device_->upload(x), device_->upload(y), device_->upload(sums), device_->upload(hashes)};
    std::vector<Operand> inputs(program.inputs.size(), {memory[1].get(), other.offset, other.strides});
    inputs[0] = {memory[0].get(), in.offset, in.strides};
    inputs[2] = {nullptr, in.offset, in.strides};
    const std::array<Operand, 2> outputs{
        {{memory[2].get(), out.offset, out.strides}, {memory[3].get(), out.offset, out.strides}}};
    const std::array<uint64_t, 1> scalars{std::bit_cast<uint32_t>(kScalar)};

    int64_t element = 0;
    for (const Item& result : run(ExpressionOp{program, shape, inputs, outputs, scalars}, items)) {
      const int64_t at = out.position(result_shape, element++);
      sums[at] = std::bit_cast<uint32_t>(result.sum);
      hashes[at] = static_cast<uint8_t>(result.hash);
    }
    EXPECT_EQ(device_->download<uint32_t>(memory[2], out.size), sums);
    EXPECT_EQ(device_->download<uint8_t>(memory[3], out.size), hashes);
  }

  void map(const Dims& shape, const Dims& order, int64_t gap, int further_inputs = 0) {
    check(probe_program(0, further_inputs), shape, order, gap, shape, row_major(shape.rank()),
          [&](const ExpressionOp& op, const std::vector<Item>& items) {
            device_->queue().run(Map{op});
            return items;
          });
  }

  // `pass` is repeated until one item is left.
  void reduce(const Dims& shape, const Dims& order, int64_t gap, int kept_rank, Pass pass) {
    const Dims kept = shape.first(kept_rank);
    const int64_t length = shape.product() / kept.product();
    std::vector<Pass> passes{pass};
    for (int64_t left = length; (left = ceil_div(left, pass.tile())) > 1;) passes.push_back(pass);
    check(probe_program(GetParam().hashes), shape, order, gap, kept, row_major(kept_rank),
          [&](const ExpressionOp& op, const std::vector<Item>& items) {
            device_->queue().run(Reduce{op, kept_rank, passes});
            std::vector<Item> results;
            for (auto row = items.begin(); row != items.end(); row += length)
              results.push_back(reduced({row, row + length}, passes));
            return results;
          });
  }

  void scan(const Dims& shape, const Dims& order, int64_t gap, bool exclusive) {
    std::vector<uint64_t> identity(1 + GetParam().hashes, 7);
    identity[0] = std::bit_cast<uint32_t>(0.5F);
    check(probe_program(GetParam().hashes), shape, order, gap, shape, order,
          [&](const ExpressionOp& op, const std::vector<Item>& items) {
            device_->queue().run(Scan{op, exclusive, identity});
            std::vector<Item> results;
            for (auto row = items.begin(); row != items.end(); row += shape.back()) {
              for (const Item& prefix : scanned({row, row + shape.back()}, exclusive, {0.5F, 7}))
                results.push_back(prefix);
            }
            return results;
          });
  }

  static constexpr float kScalar = 1.1F;
  ReshapedDevice* device_ = nullptr;
  std::mt19937 random_{1};
};

TEST_P(KernelShapes, Maps) {
  for (const int64_t gap : {0, 1}) {
    map({1}, {0}, gap);
    map({4291}, {0}, gap);
    map({3, 5, 22}, {2, 1, 0}, gap);
    map({7, 9}, {1}, gap);
  }
}

TEST_P(KernelShapes, TransposingMaps) {
  map({68, 72}, {0, 1}, 0);
  map({33, 2, 9}, {0, 1, 2}, 1);
}

TEST_P(KernelShapes, MapsWithMoreArgumentsThanAListHolds) {
  map({2, 2, 1, 2, 2, 2, 2, 5}, {7, 0, 1, 2, 3, 4, 5, 6}, 1, kMaxInputs - 3);
}

TEST_P(KernelShapes, ReductionsAlongRows) {
  reduce({1}, {0}, 0, 0, {1, 1});
  reduce({5001}, {0}, 0, 0, {1024, 2});
  reduce({777}, {0}, 1, 0, {16, 5});
  reduce({70, 37}, {1, 0}, 0, 1, {8, 5});
  reduce({300, 3}, {1, 0}, 0, 1, {1, 3});
  reduce({9, 22}, {1, 0}, 0, 1, {1, 19});
  reduce({2, 3, 50}, {2, 1, 0}, 1, 2, {2, 3});
}

TEST_P(KernelShapes, ReductionsOfColumns) {
  reduce({132, 21}, {0, 1}, 0, 1, {1, 9});
  reduce({3, 500}, {0, 1}, 0, 1, {64, 3});
  reduce({2, 41, 19}, {1, 2, 0}, 1, 2, {4, 2});
}

TEST_P(KernelShapes, ReductionsOfSeveralAxes) {
  reduce({31, 3}, {1, 0}, 1, 0, {16, 2});
  reduce({2, 3, 5, 22}, {3, 2, 1, 0}, 1, 1, {32, 6});
  reduce({45, 4, 5}, {0, 2, 1}, 1, 1, {2, 4});
}

TEST_P(KernelShapes, ScansAlongRows) {
  scan({1}, {0}, 0, true);
  scan({4200}, {0}, 0, false);
  scan({3, 300}, {1, 0}, 1, true);
  scan({2, 300, 3}, {2, 1, 0}, 0, false);
}

TEST_P(KernelShapes, ScansOfColumns) {
  scan({18, 270}, {0, 1}, 0, true);
  scan({2, 37, 20}, {1, 2, 0}, 1, false);
}

TEST_P(KernelShapes, LongSequences) {
  map({1'000'003}, {0}, 0);
  reduce({1'000'003}, {0}, 0, 0, {1024, 32});
  reduce({1500, 700}, {0, 1}, 0, 1, {1, 256});
  reduce({20'000, 40}, {1, 0}, 0, 1, {8, 5});
  scan({1'000'003}, {0}, 0, false);
  scan({17, 70'000}, {0, 1}, 0, false);
}

INSTANTIATE_TEST_SUITE_P(, KernelShapes, testing::ValuesIn(kShapes), [](const auto& info) { return info.param.name; });

TEST(WithoutFloat64, RefusesAProgramThatNeedsIt) {
  const auto device = ReshapedDevice::open(kShapes[2].limits);
  if (!device) GTEST_SKIP() << "there is no OpenCL device";
  Program fill;
  fill.outputs = {DType::float64};
  fill.map = {{{Opcode::constant, DType::float64}}, {0}};
  const Scratch memory = device->upload(std::vector<double>(1));
  const std::array<Operand, 1> outputs{{{memory.get(), 0, {1}}}};
  try {
    device->queue().run(Map{{fill, {1}, {}, outputs, {}}});
    ADD_FAILURE() << "it ran";
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), Status::unsupported);
  }
}

}  // namespace
}  // namespace ballast::test
