/* Controls the stand-in for NVIDIA's driver, NVRTC and cuBLAS, which runs on the host and is no GPU.
 * A test links to the CMake target cuda_standin, and runs under the script that its property BALLAST_RUNNER names. */
#ifndef CUDA_STANDIN_H
#define CUDA_STANDIN_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What the machine seems to be. Change it before CUDA's first use. */
typedef struct cuda_standin_machine {
  int init_result;    /* of cuInit: 34 is the toolkit's stub, and 100 a driver with no GPU */
  int driver_version; /* 1000 * major + 10 * minor */
  int capability;     /* 10 * major + minor */
  int devices;        /* up to 2 */
  int64_t memory_bytes;
} cuda_standin_machine;

cuda_standin_machine* cuda_standin_settings(void);

typedef enum cuda_standin_call {
  CUDA_STANDIN_ALLOCATE, /* device and pinned memory */
  CUDA_STANDIN_CREATE,   /* streams, events, modules and cuBLAS handles */
  CUDA_STANDIN_COMPILE,
  CUDA_STANDIN_LAUNCH,
  CUDA_STANDIN_COPY,
  CUDA_STANDIN_CUBLAS,  /* its products */
  CUDA_STANDIN_EXECUTE, /* queued work, once it runs; a failure loses the device */
  CUDA_STANDIN_WAIT,    /* calls that block the host; these are only counted */
  CUDA_STANDIN_CALL_KINDS
} cuda_standin_call;

/* Fails the nth such call from now, and all later ones too if `for_good`. With nth 0, none fails. */
void cuda_standin_fail(cuda_standin_call kind, int64_t nth, int for_good);
/* How many there have been, and how many of them were made to fail. */
int64_t cuda_standin_calls(cuda_standin_call kind);
int64_t cuda_standin_failures(cuda_standin_call kind);

/* As after a kernel's fault: queued work is dropped, and every call in a context fails from now on. */
void cuda_standin_lose_device(void);

typedef enum cuda_standin_object {
  CUDA_STANDIN_DEVICE_BLOCKS,
  CUDA_STANDIN_PINNED_BLOCKS,
  CUDA_STANDIN_STREAMS,
  CUDA_STANDIN_EVENTS,
  CUDA_STANDIN_MODULES,
  CUDA_STANDIN_CUBLAS_HANDLES,
  CUDA_STANDIN_QUEUED_WORK,
  CUDA_STANDIN_OBJECT_KINDS
} cuda_standin_object;

int64_t cuda_standin_live(cuda_standin_object kind);

/* The name of the last product that cuBLAS queued, or "". */
const char* cuda_standin_last_product(void);

#ifdef __cplusplus
}
#endif

#endif
