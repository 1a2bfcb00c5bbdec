/* Real exhaustion, in a program that opens the library as Java, .NET and Python do. The C library then makes each
 * thread's variables on first use, and aborts if it cannot. Threads make their first calls with ever more memory. */
#define _GNU_SOURCE
#include <ballast/ballast.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static __typeof__(ballast_device_open)* device_open;
static __typeof__(ballast_array_create)* array_create;
static __typeof__(ballast_set_identity)* set_identity;
static __typeof__(ballast_last_error)* last_error;
static ballast_array array;

static void limit_new_memory(rlim_t bytes) {
  struct rlimit limit;
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
  setrlimit(RLIMIT_DATA, &limit);
}

/* Takes all that malloc has, as a list. */
static void** hoard(void) {
  void** list = NULL;
  for (size_t bytes = 1 << 16; bytes >= sizeof list; bytes -= bytes > 1024 ? bytes / 2 : sizeof list) {
    for (void** block = malloc(bytes); block != NULL; block = malloc(bytes)) {
      *block = list;
      list = block;
    }
  }
  return list;
}

struct attempt {
  size_t spare_bytes;
  ballast_status status;
  int explained;
};

static void* first_call(void* argument) {
  struct attempt* attempt = argument;
  void* volatile spare = malloc(attempt->spare_bytes);
  limit_new_memory(1);
  void** list = hoard();
  free(spare);
  attempt->status = set_identity(BALLAST_DEFAULT_STREAM, array, 0);
  attempt->explained = strstr(last_error(), "out of memory") != NULL;
  limit_new_memory(RLIM_INFINITY);
  while (list != NULL) {
    void** next = *list;
    free(list);
    list = next;
  }
  return NULL;
}

int main(int argc, char** argv) {
  void* library = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
  if (library == NULL) return 2;
  device_open = dlsym(library, "ballast_device_open");
  array_create = dlsym(library, "ballast_array_create");
  set_identity = dlsym(library, "ballast_set_identity");
  last_error = dlsym(library, "ballast_last_error");
  ballast_device cpu = 0;
  const int64_t shape[] = {3, 3};
  if (device_open("cpu", &cpu) != BALLAST_OK || array_create(cpu, BALLAST_FLOAT32, shape, 2, &array) != BALLAST_OK)
    return 2;

  int refused = 0;
  for (struct attempt attempt = {1, 0, 0}; attempt.spare_bytes < 1 << 24;
       attempt.spare_bytes += 16 + attempt.spare_bytes / 64) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, first_call, &attempt) != 0 || pthread_join(thread, NULL) != 0) return 2;
    if (attempt.status == BALLAST_OK) {
      printf("%d calls were refused, then one ran in %zu bytes\n", refused, attempt.spare_bytes);
      return refused > 0 ? 0 : 1;
    }
    if (attempt.status != BALLAST_OUT_OF_MEMORY || !attempt.explained) return 1;
    ++refused;
  }
  return 1;
}
