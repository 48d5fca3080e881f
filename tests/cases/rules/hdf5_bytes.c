/* Prints identifiers and HDF5's own errors, which must be the same under the wrappers. */
#include <hdf5.h>
#include <stdio.h>

int main(void)
{
    static double values[60];
    hid_t file = H5Fcreate("a.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(2, (hsize_t[]){3, 10}, (hsize_t[]){H5S_UNLIMITED, 10});
    hid_t fixed = H5Screate_simple(1, (hsize_t[]){7}, NULL), list = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(list, 2, (hsize_t[]){1, 10});
    hid_t grid = H5Dcreate2(file, "grid", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, list, H5P_DEFAULT);
    hid_t row =
        H5Dcreate2(file, "row", H5T_NATIVE_INT, fixed, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Dwrite(grid, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Dwrite(row, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){1, 0}, NULL, (hsize_t[]){1, 5}, NULL);
    H5Dread(grid, H5T_NATIVE_FLOAT, H5S_ALL, space, H5P_DEFAULT, values);
    H5Dset_extent(grid, (hsize_t[]){6, 10});
    H5Dread(grid, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Sclose(H5Dget_space(grid));
    H5Dread(grid, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Idec_ref(row);
    row = H5Oopen(file, "row", H5P_DEFAULT);
    H5Dread(row, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Sclose(space);
    H5Dread(grid, H5T_NATIVE_INT, space, space, H5P_DEFAULT, values);
    H5Dread(-1, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Dread(grid, fixed, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    H5Dclose(fixed);
    printf("%d errors\n", (int)H5Eget_num(H5E_DEFAULT));
    H5Fopen(NULL, H5F_ACC_RDONLY, H5P_DEFAULT);
    hid_t last = H5Scopy(fixed);
    printf("%lld %lld\n", (long long)row, (long long)last);
    return H5Sclose(last) || H5Sclose(fixed) || H5Dclose(row) || H5Dclose(grid) || H5Fclose(file);
}
