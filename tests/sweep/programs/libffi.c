#include <ffi.h>
#include <stdio.h>

int main(void)
{
    ffi_cif call;
    ffi_type *types[] = {&ffi_type_pointer, &ffi_type_sint, &ffi_type_double};
    if (ffi_prep_cif_var(&call, FFI_DEFAULT_ABI, 1, 3, &ffi_type_sint, types))
        return 1;
    ffi_arg length = 0;
    for (int i = 0; i < 3; i++) {
        void *values[] = {&(const char *){"%d %g\n"}, &i, &(double){length / 8.0}};
        ffi_call(&call, FFI_FN(printf), &length, values);
    }
}
