#include "conformance/sampler.hpp"

#include <algorithm>
#include <cstdlib>

namespace ballast::test {
namespace {

int64_t tiny(Random& random) { return random.pick({0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 7, 7, 8, 8, 9, 11, 13}); }

int64_t near_edge(Random& random, std::initializer_list<int> edges) {
  return random.pick(edges) + random.between(-1, 2);
}

int64_t medium(Random& random) {
  return random.one_in(4) ? random.between(1, 40) : near_edge(random, {16, 24, 32, 64});
}

// Many small items, most of them very small so that the oracle stays quick.
void choose_large_batch(Case& c, Random& random) {
  const int64_t limit = random.pick({4, 8, 8, 16, 32});
  for (int64_t* size : {&c.m, &c.n, &c.k}) *size = random.between(1, limit);
  if (limit <= 8 && random.one_in(2)) c.m = c.n = c.k = random.pick<int64_t>({2, 3, 4, limit});
  c.batch = {random.between(1024, 1100)};
}

void choose_large(Case& c, Random& random) {
  const Level level = c.routine->family.level;
  for (int64_t* size : {&c.m, &c.n, &c.k}) *size = near_edge(random, {96, 128, 128, 192, 256, 300});
  if (level == Level::matrix_matrix) *random.pick({&c.m, &c.n, &c.k}) = random.between(33, 70);
  if (level == Level::matrix_vector && random.one_in(4)) c.n = near_edge(random, {512});
  if (level == Level::reduction) c.n = near_edge(random, {256, 1024, 4096, 16384, 65536, 150000});
}

// One long side. The order of a square matrix cannot be it.
void choose_skinny(Case& c, Random& random) {
  for (int64_t* size : {&c.m, &c.n, &c.k}) *size = random.between(1, random.pick({1, 4, 12, 32}));
  const Routine& routine = *c.routine;
  const bool square = routine.structure != Structure::general;
  if (square && routine.family.level != Level::matrix_matrix) return choose_large(c, random);
  int64_t* side = random.pick({&c.m, &c.n, &c.k});
  if (square) side = !routine.takes(kSide) ? &c.k : c.side == BALLAST_LEFT ? &c.n : &c.m;
  *side = near_edge(random, {300, 1024, 4096, 5000});
}

void choose_sizes(Case& c, Random& random) {
  const int64_t kind = random.between(0, 99);
  if (kind < 4) return choose_large_batch(c, random);
  if (kind < 9) return choose_large(c, random);
  if (kind < 15) return choose_skinny(c, random);
  for (int64_t* size : {&c.m, &c.n, &c.k}) *size = kind < 55 || random.one_in(4) ? tiny(random) : medium(random);
  if (random.one_in(3)) c.batch = {random.pick({0, 1, 2, 2, 3, 3, 5, 5, kind < 55 ? 37 : 4})};
  if (random.one_in(5)) c.batch = {random.between(1, 3), random.between(2, 3)};
}

void choose_band(Case& c, Random& random) {
  for (int64_t* width : {&c.kl, &c.ku}) {
    *width = random.one_in(3) ? random.between(0, std::min<int64_t>(c.n, 70) + 1) : random.between(0, 3);
  }
}

// 16-bit cases get values that they hold exactly. The others get ones that show any rounding to a narrower type.
Number coefficient(Random& random, ballast_dtype dtype, bool real) {
  if (random.one_in(3)) return random.pick({0, 1});
  if (is_16_bit(dtype)) return random.pick({-1.0, 0.75, -1.375});
  if (real || !is_complex(dtype) || random.one_in(4)) return random.pick({-1.0, 0.7, -1.3});
  return random.pick<Number>({{0.7, -0.9}, {0, 1.1}, {1, 0.3}});
}

void choose_flags(Case& c, Random& random) {
  const Routine& routine = *c.routine;
  if (routine.takes(kAlpha)) c.alpha = coefficient(random, c.dtype, routine.takes(kRealAlpha));
  if (routine.takes(kBeta) && !random.one_in(4)) c.beta = coefficient(random, c.dtype, routine.takes(kRealBeta));
  if (routine.takes(kUplo)) c.uplo = random.pick({BALLAST_LOWER, BALLAST_UPPER});
  if (routine.takes(kSide)) c.side = random.pick({BALLAST_LEFT, BALLAST_RIGHT});
  if (routine.takes(kOp)) c.op = random.between(BALLAST_OP_NONE, BALLAST_OP_CONJUGATE_TRANSPOSE);
  if (routine.takes(kOpB)) c.op_b = random.between(BALLAST_OP_NONE, BALLAST_OP_CONJUGATE_TRANSPOSE);
  if (routine.takes(kStructure)) c.structure = random.between(BALLAST_TRIANGULAR, BALLAST_HERMITIAN);
  if (routine.packing == Packing::packed) c.order = random.pick({BALLAST_COLUMN_MAJOR, BALLAST_ROW_MAJOR});
  c.unit_diagonal = routine.takes(kUnitDiagonal) && random.one_in(2);
  // A complex symmetric or Hermitian result leaves one way to transpose.
  const bool mirrored = routine.structure == Structure::symmetric || routine.structure == Structure::hermitian;
  if (mirrored && is_complex(c.dtype) && c.op != BALLAST_OP_NONE) {
    c.op = routine.takes(kConjugates) ? BALLAST_OP_CONJUGATE_TRANSPOSE : BALLAST_OP_TRANSPOSE;
  }
}

void choose_delivery(Case& c, Random& random) {
  const Routine& routine = *c.routine;
  const auto delivery = random.pick({Delivery::into, Delivery::into, Delivery::made, Delivery::host});
  const bool offered = routine.entries[static_cast<size_t>(delivery)] != nullptr;
  if (offered && (delivery != Delivery::host || c.batch.empty())) c.delivery = delivery;
  const bool into = c.delivery == Delivery::into;
  c.float32_output = into && routine.takes(kFloat32Output) && is_16_bit(c.dtype) && random.one_in(2);
  c.implied_rows = routine.takes(kImpliedRows) && (into || c.op != BALLAST_OP_NONE || c.m == c.n) && random.one_in(2);
}

template <class Enum>
Enum up_to(Random& random, Enum last) {
  return static_cast<Enum>(random.between(0, static_cast<int>(last)));
}

void choose_layouts(Case& c, Random& random) {
  const std::vector<Operand> operands = operands_of(c);
  const bool addressable = random.one_in(2);
  for (size_t i = 0; i < operands.size(); ++i) {
    // A triangle with equal rows is singular.
    const bool may_repeat = !operands[i].output && !c.routine->takes(kSolves);
    c.layouts[i] = up_to(random, addressable ? Layout::offset : may_repeat ? Layout::broadcast : Layout::flipped);
    if (c.batch.empty() || random.one_in(3)) continue;
    c.batchings[i] = up_to(random, operands[i].output ? Batching::interleaved : Batching::absent);
  }
  if (size_of(c.batch) > 1000 && random.one_in(2)) {
    c.layouts.fill(random.pick({Layout::row, Layout::column}));
    c.batchings.fill(Batching::dense);
  }
  c.tight = random.one_in(5);
  if (operands.front().output) return;

  const size_t input = random.between(0, std::ssize(operands) - 2);
  const bool inputs_give_batch = c.delivery != Delivery::into || c.routine->family.level == Level::reduction;
  if (inputs_give_batch && c.batchings[input] > Batching::repeated) c.batchings[input] = Batching::gapped;
  if (c.delivery == Delivery::into && operands[input].dtype == operands.back().dtype && random.one_in(7)) {
    c.overlapping = static_cast<int>(input);
    if (random.one_in(2)) c.layouts[input] = c.layouts[operands.size() - 1];
  }
}

uint64_t seed_of(const Routine& routine, int64_t index) {
  uint64_t seed = index;
  for (const char letter : routine.name) seed = Random(seed + letter).bits();
  return seed;
}

}  // namespace

Case sample(const Routine& routine, int64_t index) {
  Random random(seed_of(routine, index));
  const std::vector<ballast_dtype> dtypes = routine.dtypes();
  Case c{.routine = &routine, .dtype = dtypes[index % dtypes.size()], .seed = random.bits()};
  choose_flags(c, random);
  choose_sizes(c, random);
  choose_band(c, random);
  choose_delivery(c, random);
  choose_layouts(c, random);
  return c;
}

Case plain_sample(const Routine& routine, ballast_dtype dtype, const std::array<int64_t, 3>& sizes, int64_t batch,
                  int64_t index) {
  Random random(seed_of(routine, index));
  Case c{.routine = &routine, .dtype = dtype, .m = sizes[0], .n = sizes[1], .k = sizes[2], .seed = random.bits()};
  if (batch > 1) c.batch = {batch};
  choose_flags(c, random);
  choose_band(c, random);
  if (c.alpha == 0.0) c.alpha = -1;
  for (Layout& layout : c.layouts) layout = up_to(random, Layout::offset);
  return c;
}

int64_t scaled_by_effort(int64_t usual) {
  const char* percent = std::getenv("BALLAST_TEST_EFFORT");
  return percent == nullptr ? usual : std::max<int64_t>(usual * std::stoll(percent) / 100, 1);
}

}  // namespace ballast::test
