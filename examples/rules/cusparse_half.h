/* For cusparse.rules, after cusparse.h: the functions in half precision, which that declares for
 * C++ alone. Each goes as far as its sizes, and the thunk forwards the rest. */
#include "helpers.h"

#ifndef __cplusplus
#define PRUNE(name) cusparseHprune##name(cusparseHandle_t handle, int m, int n, ...)
#define PRUNES(from)                                                                               \
    PRUNE(from), PRUNE(from##Nnz), PRUNE(from##_bufferSizeExt), PRUNE(from##ByPercentage),         \
        PRUNE(from##NnzByPercentage), PRUNE(from##ByPercentage_bufferSizeExt)
cusparseStatus_t PRUNES(Dense2csr), PRUNES(Csr2csr);
#endif
