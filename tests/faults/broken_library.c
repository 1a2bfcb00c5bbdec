/* Stands in for a vendor's library. It has none of the functions, and on request ends the process that loads it. */
#include <stdlib.h>

__attribute__((constructor)) static void on_loading(void) {
  if (getenv("BROKEN_LIBRARY_EXITS") != NULL) _Exit(99);
}
