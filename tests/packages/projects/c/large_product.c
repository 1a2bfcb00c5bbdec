#include "example.h"

enum { kOrder = 300 };

int main(int argc, char** argv) {
  static float values[kOrder * kOrder];
  for (int i = 0; i < kOrder * kOrder; ++i) values[i] = 1;
  const ballast_array a = upload(open_device(argc, argv), values, (const int64_t[]){kOrder, kOrder}, 2);
  ballast_array product = 0;
  check(ballast_matmul_new(STREAM, a, a, &product));
  check(ballast_array_read(STREAM, product, values, sizeof values));
  expect(values[7] == kOrder, "a large product");
  return 0;
}
