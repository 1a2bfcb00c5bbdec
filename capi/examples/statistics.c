/* Reductions with tuple accumulators: arg-max, and mean and variance in one pass. */
#include "example.h"

enum { kCount = 100001 };

static void arg_max(const ballast_value* x) {
  const ballast_value identity[] = {number(0), number(-1)};
  ballast_value best[2];
  int64_t count = 0;
  check(ballast_reduce_host(STREAM, "x => (x, index)", "(v, i), (w, j) => w > v || (w == v && j < i) ? (w, j) : (v, i)",
                            "", identity, 2, NULL, 0, BALLAST_AUTO_DTYPE, x, 1, best, 2, &count));
  expect(best[0].real == 10050 && best[1].integer == 100, "the largest value, 10050, is first at 100");
}

/* Merging counts, means and sums of squared deviations stays accurate where the mean dwarfs the spread. */
static void mean_and_variance(const ballast_value* x) {
  const char* const merge =
      "(n, mean, m2), (k, other, o2) =>"
      "  total = n + k; delta = other - mean;"
      "  (total, mean + delta * k / total, m2 + o2 + delta * delta * n * k / total)";
  ballast_value moments[2];
  int64_t count = 0;
  check(ballast_reduce_host(STREAM, "x => (float32(1), x, float32(0))", merge, "(n, mean, m2) => (mean, m2 / n)", NULL,
                            0, NULL, 0, BALLAST_AUTO_DTYPE, x, 1, moments, 2, &count));
  printf("mean %.3f, variance %.3f\n", moments[0].real, moments[1].real);
  expect(moments[0].real > 9999.98 && moments[0].real < 10000.02, "the mean is 10000");
  expect(moments[1].real > 849.5 && moments[1].real < 850.5, "the variance is 850");
}

int main(int argc, char** argv) {
  static float values[kCount];
  const ballast_device device = open_device(argc, argv);
  for (int i = 0; i < kCount; ++i) values[i] = (float)(9950 + i % 101);
  const ballast_array x = upload(device, values, (const int64_t[]){kCount}, 1);
  const ballast_value input = array_value(x);
  arg_max(&input);
  mean_and_variance(&input);
  check(ballast_array_release(x));
  check(ballast_device_release(device));
  return 0;
}
