// The JNI layer: one static native for each C function. A status becomes an exception, so the one result that a
// function has is returned, always as a long. Whatever is larger travels in a Java array.
%module(jniclassname="Native") Unused
%pragma(java) jniclassclassmodifiers="final class"
%pragma(java) jniclasscode=%{
  static {
    NativeLibrary.load();
  }
%}

%{
#include <string.h>

#include "ballast/ballast.h"
#include "runtime.h"
%}

#define %arg(WITH_COMMAS...) WITH_COMMAS

typedef int int32_t;
typedef long int64_t;
typedef unsigned long uint64_t;
%apply long long { int64_t, uint64_t };

%define JAVA_TYPE(PATTERN, JNI, JAVA)
%typemap(jni) PATTERN "JNI"
%typemap(jtype) PATTERN "JAVA"
%typemap(jstype) PATTERN "JAVA"
%typemap(javain) PATTERN "$javainput"
%enddef

// The elements are copied, never pinned, since a call may wait for a device.
%define JAVA_ARRAY(PATTERN, JAVA, KIND, RELEASE_MODE)
JAVA_TYPE(%arg(PATTERN), j##JAVA##Array, JAVA[])
%typemap(in) PATTERN %{
  $1 = ($1_ltype)(*jenv)->Get##KIND##ArrayElements(jenv, $input, NULL);
  if ($1 == NULL) return $null;
%}
%typemap(freearg) PATTERN "(*jenv)->Release" #KIND "ArrayElements(jenv, $input, (j" #JAVA "*)$1, " #RELEASE_MODE ");"
%enddef

JAVA_ARRAY(const char*, byte, Byte, JNI_ABORT)
JAVA_ARRAY(const int64_t*, long, Long, JNI_ABORT)
JAVA_ARRAY(const ballast_array*, long, Long, JNI_ABORT)
JAVA_ARRAY(const ballast_value*, long, Long, JNI_ABORT)
JAVA_ARRAY(char* result, byte, Byte, 0)
JAVA_ARRAY(ballast_value* result, long, Long, 0)
JAVA_ARRAY(ballast_array_info* result, long, Long, 0)

JAVA_TYPE(%arg((ballast_array* result, int64_t result_capacity)), jlongArray, long[])
%typemap(in) (ballast_array* result, int64_t result_capacity) %{
  $2 = (*jenv)->GetArrayLength(jenv, $input);
  $1 = (ballast_array*)(*jenv)->GetLongArrayElements(jenv, $input, NULL);
  if ($1 == NULL) return $null;
%}
%typemap(freearg) (ballast_array* result, int64_t result_capacity)
  "(*jenv)->ReleaseLongArrayElements(jenv, $input, (jlong*)$1, 0);"
%typemap(argout) (ballast_array* result, int64_t result_capacity) ""

JAVA_TYPE(void* host, jlong, long)
%typemap(in) void* host "$1 = (void*)(intptr_t)$input;"
%apply void* host { const void* host };

JAVA_TYPE(%arg((ballast_callback release, void* release_context)), jobject, Runnable)
%typemap(in) (ballast_callback release, void* release_context) %{
  $1 = run_callback;
  $2 = (*jenv)->NewGlobalRef(jenv, $input);
%}
%typemap(freearg) (ballast_callback release, void* release_context)
  "if ((*jenv)->ExceptionCheck(jenv)) (*jenv)->DeleteGlobalRef(jenv, $2);"

JAVA_TYPE(ballast_status, jlong, long)
%typemap(javaout) ballast_status { return $jnicall; }
%typemap(out) ballast_status "if ($1 != BALLAST_OK) throw_status(jenv, $1);"

%typemap(in, numinputs=0) int64_t* RESULT ($*1_ltype value = 0) "$1 = &value;"
%typemap(argout) int64_t* RESULT "$result = (jlong)*$1;"
%apply int64_t* RESULT { int32_t* result, int64_t* result, uint64_t* result, int64_t* result_count, double* result };
%typemap(argout) double* result "memcpy(&$result, $1, sizeof(double));"

// runtime.c defines these.
%native(address) jlong address(jobject buffer);
%native(window) jobject window(jlong address, jlong bytes);
%native(preload) void preload(const char* name);

%ignore "";
%rename("%(strip:[ballast_])s", %$isfunction) "";
%ignore ballast_last_error;
%include "ballast/ballast.h"
