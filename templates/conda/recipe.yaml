# The conda package, for rattler-build. `make conda` sets the two variables.
context:
  version: ${{ env.get("NVGEN_VERSION") }}

package:
  name: nvgen
  version: ${{ version }}

source:
  path: ${{ env.get("NVGEN_TARBALL") }}

build:
  script:
    - make -j"$CPU_COUNT" install PREFIX="$PREFIX" LLVM_DIR="$PREFIX" NVTX_INCLUDE="$(echo "$PREFIX"/targets/*/include)"

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ stdlib("c") }}
    - make
  host:
    - clangdev ${{ clang }}.*
    - cuda-nvtx-dev
    - elfutils
    - jansson
    - libsqlite
  run:
    # libclang needs the built-in headers of its own version, which come in a package apart.
    - libclang13 ${{ clang }}.*
    - clang-${{ clang }}
  ignore_run_exports:
    from_package:
      - cuda-nvtx-dev

tests:
  - script:
      - nvgen --version

about:
  summary: NVTX ranges for the functions of C, C++ and CUDA libraries
  description: |
    nvgen reads a library's headers and generates wrappers that open NVTX ranges.
    It also records and reports any NVTX program, with no GPU.
