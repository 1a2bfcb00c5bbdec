/* Five jobs that crash, or go quietly wrong, in other libraries. */
#include "example.h"

static void index_of_largest(ballast_device device) {
  const ballast_array x = upload(device, (const float[]){1, -7, 3}, (const int64_t[]){3}, 1);
  ballast_array index = 0;
  int64_t on_host = 0;
  int64_t from_device = 0;
  check(ballast_array_create(device, BALLAST_INT64, NULL, 0, &index));
  check(ballast_iamax_host(STREAM, x, &on_host));
  check(ballast_iamax(STREAM, x, index));
  check(ballast_array_read(STREAM, index, &from_device, sizeof from_device));
  expect(on_host == 1 && from_device == 1, "iamax([1, -7, 3]) is 1, to the host and to the device");
  check(ballast_array_release(index));
  check(ballast_array_release(x));
}

static void triangular_solve(ballast_device device) {
  const ballast_array a = upload(device, (const float[]){1, 0, 0, 2, -1, 0, 3, -2, 1}, (const int64_t[]){3, 3}, 2);
  const ballast_array b = upload(device, (const float[]){-1, -1, 0.5F}, (const int64_t[]){3, 1}, 2);
  float x[3];
  check(ballast_trsm(STREAM, a, b, BALLAST_LOWER, BALLAST_LEFT, BALLAST_OP_NONE, 0, 1, 0));
  check(ballast_array_read(STREAM, b, x, sizeof x));
  expect(x[0] == -1 && x[1] == -1 && x[2] == 1.5F, "the solution is [-1, -1, 1.5]");
  check(ballast_array_release(a));
  check(ballast_array_release(b));
}

static void assign_through_view(ballast_device device) {
  float values[25];
  ballast_array rows = 0;
  ballast_array corner = 0;
  const ballast_value written = number(1234);
  for (int row = 0; row < 5; ++row) {
    for (int col = 0; col < 5; ++col) values[5 * row + col] = (float)row;
  }
  const ballast_array whole = upload(device, values, (const int64_t[]){5, 5}, 2);
  check(ballast_array_slice(whole, 0, 0, 4, 1, &rows));
  check(ballast_array_release(whole));
  check(ballast_array_view(rows, BALLAST_FLOAT32, NULL, 0, NULL, 0, 0, &corner));
  check(ballast_array_assign(STREAM, corner, &written));
  check(ballast_array_read(STREAM, rows, values, sizeof values));
  expect(values[0] == 1234 && values[1] == 0 && values[19] == 3, "a write to a view stays, with its parent released");
  check(ballast_array_release(corner));
  check(ballast_array_release(rows));
}

static void sum_of_squares(ballast_device device) {
  const ballast_array x = upload(device, (const float[]){0, 1, 2, 3}, (const int64_t[]){4}, 1);
  const ballast_value input = array_value(x);
  const ballast_value zero = number(0);
  ballast_value sum;
  int64_t count = 0;
  check(ballast_reduce_host(STREAM, "x => x*x", "a, b => a + b", "", &zero, 1, NULL, 0, BALLAST_AUTO_DTYPE, &input, 1,
                            &sum, 1, &count));
  expect(sum.real == 14, "the sum of the squares of [0, 1, 2, 3] is 14");
  const ballast_status folded = ballast_reduce_host(STREAM, "", "a, b => a + b*b", "", &zero, 1, NULL, 0,
                                                    BALLAST_AUTO_DTYPE, &input, 1, &sum, 1, &count);
  expect(folded == BALLAST_INVALID_EXPRESSION, "a map folded into the combiner is refused");
  puts(ballast_last_error());
  check(ballast_array_release(x));
}

static void batched_product(ballast_device device) {
  const ballast_array a = upload(device, (const float[]){1, 2, 3, 4, 5, 6, 7, 8}, (const int64_t[]){2, 2, 2}, 3);
  ballast_array transposed = 0;
  ballast_array product = 0;
  float c[8];
  check(ballast_array_transpose(a, &transposed));
  check(ballast_matmul_new(STREAM, a, transposed, &product));
  check(ballast_array_read(STREAM, product, c, sizeof c));
  expect(c[0] == 5 && c[1] == 11 && c[3] == 25 && c[4] == 61 && c[6] == 83 && c[7] == 113,
         "a batch of matrices times their transposed views");
  check(ballast_array_release(product));
  check(ballast_array_release(transposed));
  check(ballast_array_release(a));
}

int main(int argc, char** argv) {
  const ballast_device device = open_device(argc, argv);
  index_of_largest(device);
  triangular_solve(device);
  assign_through_view(device);
  sum_of_squares(device);
  batched_product(device);
  check(ballast_device_release(device));
  return 0;
}
