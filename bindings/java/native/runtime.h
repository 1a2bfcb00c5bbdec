#pragma once

#include <jni.h>
#include <stdint.h>

/* Leaves the exception for a status pending, with this thread's last message. */
void throw_status(JNIEnv* env, int32_t status);

/* Runs a Runnable, on any thread, and deletes the global reference to it. */
void run_callback(void* runnable);
