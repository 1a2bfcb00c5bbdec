#define _GNU_SOURCE /* NOLINT: for dladdr */
#include "runtime.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "ballast/ballast.h"

static JavaVM* machine;

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* vm, void* reserved) {
  (void)reserved;
  machine = vm;
  return JNI_VERSION_1_8;
}

/* The message goes as bytes, since JNI's strings are not standard UTF-8. A step that fails leaves its own exception. */
void throw_status(JNIEnv* env, int32_t status) {
  const char* text = ballast_last_error();
  const jsize length = (jsize)strlen(text);
  jbyteArray message = (*env)->NewByteArray(env, length);
  if (message == NULL) return;
  (*env)->SetByteArrayRegion(env, message, 0, length, (const jbyte*)text);
  jclass type = (*env)->FindClass(env, "ballast/BallastException");
  if (type == NULL) return;
  jmethodID make = (*env)->GetStaticMethodID(env, type, "of", "(I[B)Ljava/lang/RuntimeException;");
  if (make == NULL) return;
  jobject exception = (*env)->CallStaticObjectMethod(env, type, make, status, message);
  if (!(*env)->ExceptionCheck(env)) (*env)->Throw(env, exception);
}

void run_callback(void* runnable) {
  JNIEnv* env = NULL;
  const int foreign = (*machine)->GetEnv(machine, (void**)&env, JNI_VERSION_1_8) != JNI_OK;
  if (foreign && (*machine)->AttachCurrentThreadAsDaemon(machine, (void**)&env, NULL) != JNI_OK) return;
  jclass type = (*env)->GetObjectClass(env, runnable);
  jmethodID run = (*env)->GetMethodID(env, type, "run", "()V");
  if (run != NULL) (*env)->CallVoidMethod(env, runnable, run);
  (*env)->ExceptionClear(env);
  (*env)->DeleteLocalRef(env, type);
  (*env)->DeleteGlobalRef(env, runnable);
  if (foreign) (*machine)->DetachCurrentThread(machine);
}

JNIEXPORT jlong JNICALL Java_ballast_Native_address(JNIEnv* env, jclass type, jobject buffer) {
  (void)type;
  return (jlong)(intptr_t)(*env)->GetDirectBufferAddress(env, buffer);
}

JNIEXPORT jobject JNICALL Java_ballast_Native_window(JNIEnv* env, jclass type, jlong address, jlong bytes) {
  (void)type;
  return (*env)->NewDirectByteBuffer(env, (void*)(intptr_t)address, bytes); /* NOLINT(performance-no-int-to-ptr) */
}

/* Opens a library beside libballast for good, so that libballast still finds it once the file is deleted. If this
 * fails, libballast says why when it needs the library. */
JNIEXPORT void JNICALL Java_ballast_Native_preload(JNIEnv* env, jclass type, jbyteArray name) {
  (void)type;
  Dl_info ballast;
  if (dladdr((void*)ballast_version, &ballast) == 0 || strrchr(ballast.dli_fname, '/') == NULL) return;
  jbyte* relative = (*env)->GetByteArrayElements(env, name, NULL);
  if (relative == NULL) return;
  char path[PATH_MAX];
  const int folder = (int)(strrchr(ballast.dli_fname, '/') - ballast.dli_fname);
  if (snprintf(path, sizeof path, "%.*s/%s", folder, ballast.dli_fname, (const char*)relative) < PATH_MAX) {
    dlopen(path, RTLD_NOW | RTLD_LOCAL);
  }
  (*env)->ReleaseByteArrayElements(env, name, relative, JNI_ABORT);
}
