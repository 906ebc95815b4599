/* An OpenCL driver that accepts everything and does nothing, and whose buffers all read as zeros. With it an
 * input goes through planning and code generation in a millisecond, on a machine without a device. */
#ifndef TESTS_IDLE_DRIVER_H
#define TESTS_IDLE_DRIVER_H

/* What the compiler says about the programs to come. `parameters` has a line for each of a kernel's: a
 * letter for the address space (g, c, l or p), the type, a space and the name. With a `log`, builds fail. */
void set_compiler_answers(const char *parameters, const char *log);

#endif
