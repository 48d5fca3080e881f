# The package runs wherever glibc is 2.28 or later, as on RHEL 8.
c_compiler: [gcc]
c_compiler_version: ["14"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
clang: ["22"]
