/* Readable names for the kernels that Kokkos calls after their functor's type. */
#ifndef KOKKOS_KERNEL_NAMES_H
#define KOKKOS_KERNEL_NAMES_H

/* Once, before any kernel. */
void kernel_names_start(void);

/* The label itself, unless it is a mangled type. The result lasts until this thread asks again. */
const char *readable_kernel_name(const char *label);

#endif
