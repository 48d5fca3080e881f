/* For hdf5.rules, after hdf5.h: the bytes of a read or a write.
 *
 * HDF5 prints its errors, so each identifier is tested first. Nothing here makes an identifier or
 * touches the file, as H5Dget_space would for a virtual dataset. */
#include "helpers.h"

#define TRANSFER(object, type, memory_space, file_space)                                           \
    nvgen_h5_bytes(object, type, memory_space, file_space)

/* For a `when=`: the dataset or attribute has that dataspace; the last reference has been closed.
 */
#define HAS_SPACE(object, space) NOTE(object, POINTS, nvgen_h5_points(space))
#define IS_GONE(id) (!nvgen_H5Iis_valid || nvgen_H5Iis_valid(id) <= 0)

/* The new first dimension, as a field. The dataspace that was noted no longer holds. */
#define RESIZED(dataset, size) (NOTE(dataset, POINTS, -1) && (size) ? *(size) : 0)

NVGEN_MAY_CALL(H5Iis_valid);
NVGEN_MAY_CALL(H5Iget_type);
NVGEN_MAY_CALL(H5Sget_select_npoints);
NVGEN_MAY_CALL(H5Sget_simple_extent_npoints);
NVGEN_MAY_CALL(H5Tget_size);
NVGEN_MAY_CALL(H5Dget_offset);
NVGEN_MAY_CALL(H5Dget_storage_size);
#if H5_VERSION_GE(1, 14, 0)
NVGEN_MAY_CALL(H5VLobject_is_native);
#endif

/* The variables behind H5T_NATIVE_DOUBLE and its like. Their addresses are null if the library
 * comes late. */
#define NVGEN_H5_NATIVE(NAME)                                                                      \
    static hid_t nvgen_native_##NAME __attribute__((__weakref__("H5T_NATIVE_" #NAME "_g")))
#define NVGEN_H5_IS_NATIVE(type, NAME) (&nvgen_native_##NAME && nvgen_native_##NAME == (type))
NVGEN_H5_NATIVE(DOUBLE);
NVGEN_H5_NATIVE(FLOAT);
NVGEN_H5_NATIVE(INT);

/* H5S_ALL is 0, which like a negative number is no identifier. */
NVGEN_OUT_OF_LINE int nvgen_h5_is(hid_t id, H5I_type_t type)
{
    return id > 0 && nvgen_H5Iget_type && nvgen_H5Iget_type(id) == type;
}

/* The commonest types cannot change, so their sizes take no call of the library. */
NVGEN_OUT_OF_LINE long long nvgen_h5_size(hid_t type)
{
    if (type <= 0)
        return -1;
    if (NVGEN_H5_IS_NATIVE(type, DOUBLE))
        return sizeof(double);
    if (NVGEN_H5_IS_NATIVE(type, FLOAT))
        return sizeof(float);
    if (NVGEN_H5_IS_NATIVE(type, INT))
        return sizeof(int);
    return nvgen_h5_is(type, H5I_DATATYPE) && nvgen_H5Tget_size ? (long long)nvgen_H5Tget_size(type)
                                                                : -1;
}

NVGEN_OUT_OF_LINE long long nvgen_h5_points(hid_t space)
{
    return nvgen_h5_is(space, H5I_DATASPACE) && nvgen_H5Sget_simple_extent_npoints
               ? nvgen_H5Sget_simple_extent_npoints(space)
               : -1;
}

/* Of a dataset that lies in one piece in a file of HDF5's own. For chunks the question flushes. */
NVGEN_OUT_OF_LINE long long nvgen_h5_stored(hid_t dataset)
{
    hbool_t is_native = !H5_VERSION_GE(1, 11, 0);
    if (!nvgen_h5_is(dataset, H5I_DATASET) || !nvgen_H5Dget_offset || !nvgen_H5Dget_storage_size)
        return -1;
#if H5_VERSION_GE(1, 14, 0)
    if (nvgen_H5VLobject_is_native)
        nvgen_H5VLobject_is_native(dataset, &is_native);
#endif
    return is_native && nvgen_H5Dget_offset(dataset) != HADDR_UNDEF
               ? (long long)nvgen_H5Dget_storage_size(dataset)
               : -1;
}

NVGEN_OUT_OF_LINE long long nvgen_h5_bytes(hid_t object, hid_t type, hid_t memory_space,
                                           hid_t file_space)
{
    int has_memory_space = nvgen_h5_is(memory_space, H5I_DATASPACE);
    hid_t space = has_memory_space ? memory_space : file_space;
    long long size = nvgen_h5_size(type);
    if (size < 0 || !nvgen_H5Sget_select_npoints)
        return -1;
    long long points = has_memory_space || nvgen_h5_is(space, H5I_DATASPACE)
                           ? nvgen_H5Sget_select_npoints(space)
                       : space == H5S_ALL ? NOTED(object, POINTS)
                                          : -1;
    if (points < 0)
        return space == H5S_ALL ? nvgen_h5_stored(object) : -1;
    return nvgen_times(points, size);
}
