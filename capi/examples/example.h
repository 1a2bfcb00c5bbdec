/* What the examples share. Each runs on the device that its argument names, or else on the default one. */
#ifndef BALLAST_EXAMPLE_H
#define BALLAST_EXAMPLE_H

#include <ballast/ballast.h>
#include <stdio.h>
#include <stdlib.h>

#define STREAM BALLAST_DEFAULT_STREAM

static inline void check(ballast_status status) {
  if (status == BALLAST_OK) return;
  fprintf(stderr, "%s\n", ballast_last_error());
  exit(1);
}

static inline void expect(int holds, const char* claim) {
  printf("%s: %s\n", holds ? "ok" : "WRONG", claim);
  if (!holds) exit(1);
}

static inline ballast_device open_device(int argc, char** argv) {
  ballast_device device = 0;
  const ballast_status status = ballast_device_open(argc > 1 ? argv[1] : "", &device);
  if (status == BALLAST_UNAVAILABLE) {
    printf("skipped: %s\n", ballast_last_error());
    exit(77);
  }
  check(status);
  return device;
}

static inline ballast_array upload(ballast_device device, const float* values, const int64_t* shape, int64_t rank) {
  int64_t bytes = sizeof(float);
  ballast_array array = 0;
  for (int64_t axis = 0; axis < rank; ++axis) bytes *= shape[axis];
  check(ballast_array_create(device, BALLAST_FLOAT32, shape, rank, &array));
  check(ballast_array_write(STREAM, array, values, bytes));
  return array;
}

static inline ballast_value array_value(ballast_array array) {
  const ballast_value value = {BALLAST_VALUE_ARRAY, (int64_t)array, 0, 0};
  return value;
}

static inline ballast_value number(int64_t integer) {
  const ballast_value value = {BALLAST_VALUE_SIGNED, integer, 0, 0};
  return value;
}

#endif
