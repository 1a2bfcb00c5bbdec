/* A libballast that is older than any release. */
#include <stdint.h>

int32_t ballast_version(int64_t* result) {
  *result = 7;
  return 0;
}
