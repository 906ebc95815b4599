/* The names that snippets may use besides those of OpenCL C and <evcl/device.h>. */

typedef char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef uint uint32_t;
typedef ulong uint64_t;

#define PYOPENCL_ELWISE_CONTINUE return
