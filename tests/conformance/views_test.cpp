// Views alias their storage, and assignment goes through them.
#include "conformance/case.hpp"
#include "conformance/examples.hpp"

namespace ballast::test {
namespace {

class Views : public Examples {};

// A view as a list of the positions that it shows, worked out with no strides.
struct Model {
  Shape shape;
  Shape positions;

  // `source` turns an index of the new shape into one of the old.
  template <class Source>
  Model rearranged(const Shape& new_shape, const Source& source) const {
    Model result{new_shape, Shape(size_of(new_shape))};
    for (int64_t flat = 0; flat < std::ssize(result.positions); ++flat) {
      Shape index(new_shape.size());
      for (int64_t axis = std::ssize(index) - 1, rest = flat; axis >= 0; rest /= new_shape[axis--]) {
        index[axis] = rest % new_shape[axis];
      }
      source(index);
      int64_t old_flat = 0;
      for (size_t axis = 0; axis < shape.size(); ++axis) old_flat = old_flat * shape[axis] + index[axis];
      result.positions[flat] = positions[old_flat];
    }
    return result;
  }
};

void take_random_view(Array& array, Model& model, Random& random) {
  const int64_t axis = random.between(0, std::ssize(model.shape) - 1);
  Shape shape = model.shape;
  const int64_t start = random.between(0, shape[axis] - 1);
  const int64_t kind = random.between(0, 4);
  if (kind == 0 && shape.size() > 1) {
    array = select(array, axis, start);
    shape.erase(shape.begin() + axis);
    model = model.rearranged(shape, [&](Shape& index) { index.insert(index.begin() + axis, start); });
  } else if (kind == 1) {
    Shape axes;
    for (size_t i = 0; i < shape.size(); ++i) axes.push_back(i);
    std::swap(axes[axis], axes.back());
    array = permute(array, axes);
    std::swap(shape[axis], shape.back());
    model = model.rearranged(shape, [&](Shape& index) { std::swap(index[axis], index.back()); });
  } else {
    const int64_t step = random.pick({1, 2, -1, -2});
    array = slice(array, axis, start, step > 0 ? INT64_MAX : INT64_MIN, step);
    shape[axis] = (step > 0 ? shape[axis] - 1 - start : start) / std::abs(step) + 1;
    model = model.rearranged(shape, [&](Shape& index) { index[axis] = start + index[axis] * step; });
  }
}

TEST_P(Views, ChainsOfViewsReadAndWriteTheirParent) {
  const Shape shape{5, 6, 7};
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    SCOPED_TRACE(trial);
    Numbers values = counting(size_of(shape));
    const Array parent = shaped(shape, values);
    Array array = reshape(parent, shape);
    Model model{shape, {}};
    for (int64_t i = 0; i < size_of(shape); ++i) model.positions.push_back(i);
    for (int64_t depth = random.between(1, 4); depth > 0; --depth) take_random_view(array, model, random);
    ASSERT_EQ(shape_of(array), model.shape);
    ASSERT_TRUE(holds(array, Numbers(model.positions.begin(), model.positions.end())));

    std::vector<float> written(model.positions.size());
    for (size_t i = 0; i < written.size(); ++i) values[model.positions[i]] = written[i] = -1.0F - i;
    if (random.one_in(2)) {
      check(ballast_array_write(kDefaultStream, array, written.data(), written.size() * sizeof(float)));
    } else {
      assign(array, array_value(upload(device(), written, model.shape)));
    }
    ASSERT_TRUE(holds(parent, values));
  }
}

TEST_P(Views, EveryDtypeTakesElementsAndSlices) {
  for (const ballast_dtype dtype : kAllDtypes) {
    if (!computes_in(dtype)) continue;
    const Array a = filled({2, 3}, 0, dtype);
    assign(select(select(a, 0, -1), 0, 0), integer_value(1));
    assign(select(a, 1, 2), array_value(vector({1, 0}, dtype)));
    EXPECT_TRUE(holds(a, {0, 0, 1, 1, 0, 0}));
  }
}

TEST_P(Views, SlicesClipAsInNumPy) {
  const Array x = vector(counting(5));
  EXPECT_TRUE(holds(slice(x, 0, -2, 99), {3, 4}));
  EXPECT_TRUE(holds(slice(x, -1, -99, 2), {0, 1}));
  EXPECT_TRUE(holds(slice(x, 0, 99, 0, -3), {4, 1}));
  EXPECT_TRUE(holds(slice(x, 0, 3, 1), {}));
  EXPECT_TRUE(holds(slice(x, 0, 1, 5, INT64_MAX), {1}));
  EXPECT_TRUE(holds(slice(x, 0, 3, INT64_MIN, INT64_MIN), {3}));
}

TEST_P(Views, AssignmentBroadcastsAndConverts) {
  const Array a = filled({2, 3}, 0, BALLAST_INT32);
  assign(a, array_value(vector({1.9, -2.9, 3})));
  EXPECT_TRUE(holds(a, {1, -2, 3, 1, -2, 3}));
}

TEST_P(Views, OverlappingSourceIsReadAsItWas) {
  const Array x = vector(counting(100'000));
  assign(slice(x, 0, 1, INT64_MAX), array_value(slice(x, 0, 0, -1)));
  EXPECT_TRUE(holds(slice(x, 0, 1, INT64_MAX), counting(99'999)));
  const Array a = shaped({2, 2}, {1, 2, 3, 4});
  assign(a, array_value(transpose(a)));
  EXPECT_TRUE(holds(a, {1, 3, 2, 4}));
}

TEST_P(Views, DiagonalsAndComplexPartsAlias) {
  const Array a = shaped({2, 3}, counting(6), BALLAST_COMPLEX64);
  Array imaginary;
  check(ballast_array_complex_part(diagonal(a, 1), 1, imaginary.receive()));
  assign(imaginary, real_value(7));
  EXPECT_TRUE(holds(a, {0, {1, 7}, 2, 3, 4, {5, 7}}));
  EXPECT_TRUE(holds(diagonal(a, -1), {3}));
  EXPECT_TRUE(holds(diagonal(a, 3), {}));
}

TEST_P(Views, ReshapeAliasesOrIsRefused) {
  const Array a = shaped({2, 6}, counting(12));
  assign(select(reshape(slice(a, 1, 0, 4), {2, 2, -1}), 2, 0), real_value(-1));
  EXPECT_TRUE(holds(a, {-1, 1, -1, 3, 4, 5, -1, 7, -1, 9, 10, 11}));
  EXPECT_THROW(reshape(transpose(a), {12}), Failure);
}

TEST_P(Views, NegativeStridesAreReported) {
  const Array flipped = transpose(reversed(shaped({3, 4}, counting(12)), 1));
  EXPECT_EQ(shape_of(flipped), (Shape{4, 3}));
  EXPECT_EQ(strides_of(flipped), (Shape{-1, 4}));
  EXPECT_EQ(describe(flipped).offset, 3);
}

TEST_P(Views, BoundsAreProvedWhenAViewIsMade) {
  const Array x = vector(counting(4));
  EXPECT_THROW(view(x, {1}, {1}, INT64_MAX), Failure);
  EXPECT_THROW(view(x, {5}, {int64_t{1} << 62}), Failure);
  EXPECT_THROW(view(x, {2}, {-1}), Failure);
  EXPECT_THROW(view(x, {2}, {3}, 1), Failure);
  EXPECT_TRUE(holds(view(x, {2}, {-3}, 3), {3, 0}));
}

TEST_P(Views, BroadcastsAreNotWritten) {
  const Array x = vector({1, 2});
  const ballast_value zero = real_value(0);
  EXPECT_EQ(ballast_array_assign(kDefaultStream, broadcast(x, {3, 2}), &zero), BALLAST_OVERLAP);
  EXPECT_TRUE(holds(x, {1, 2}));
}

TEST_P(Views, OnlyOddLayoutsAndOverlapsAreCopied) {
  const Array whole = filled({8, 8}, 1);
  const auto block = [&](int64_t i, int64_t j) { return view(whole, {4, 4}, {8, 1}, 8 * i + j); };
  const auto copies = [&] { return figure(device(), BALLAST_DEVICE_STAGING_COPIES); };
  const int64_t before = copies();
  gemm(block(4, 0), block(0, 4), block(4, 4), -1, 1);
  check(ballast_axpy(kDefaultStream, block(4, 4), block(4, 4), 1, 0));
  EXPECT_TRUE(holds_only(block(4, 4), -6));
  EXPECT_EQ(copies(), before);
  gemm(view(whole, {4, 4}, {8, 2}), block(0, 0), block(4, 4));
  EXPECT_EQ(copies(), before + 1);
  gemm(block(0, 0), block(4, 4), block(4, 4));
  EXPECT_EQ(copies(), before + 2);
  EXPECT_TRUE(holds_only(block(4, 4), 16));
}

TEST_P(Views, RangesAndIdentitiesFillAnyView) {
  const Array a = filled({2, 3}, kNaN);
  check(ballast_set_identity(kDefaultStream, transpose(a), -1));
  EXPECT_TRUE(holds(a, {0, 1, 0, 0, 0, 1}));
  const ballast_value start = integer_value(5);
  const ballast_value step = real_value(0.5);
  check(ballast_set_range(kDefaultStream, reversed(select(a, 0, 0), 0), &start, &step));
  EXPECT_TRUE(holds(a, {6, 5.5, 5, 0, 0, 1}));
}

TEST_P(Views, MatmulTakesVectorsOnEitherSide) {
  const auto matmul = [](ballast_array a, ballast_array b) {
    Array product;
    check(ballast_matmul_new(kDefaultStream, a, b, product.receive()));
    return product;
  };
  const Array a = shaped({2, 2, 2}, counting(8));
  const Array x = vector({1, 10});
  EXPECT_TRUE(holds(matmul(a, x), {10, 32, 54, 76}));
  EXPECT_TRUE(holds(matmul(x, a), {20, 31, 64, 75}));
  EXPECT_EQ(shape_of(matmul(x, a)), (Shape{2, 2}));
  EXPECT_TRUE(holds(matmul(x, x), {101}));
  EXPECT_EQ(shape_of(matmul(x, x)), Shape{});
}

BALLAST_ON_EVERY_DEVICE(Views);

}  // namespace
}  // namespace ballast::test
