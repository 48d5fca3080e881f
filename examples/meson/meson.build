# The geo and tree examples, built by Meson. Try
#   meson setup build && ninja -C build && nvgen run -- build/geo && nvgen run -- build/tree
project('examples', 'c', 'cpp', default_options: ['cpp_std=c++17'])

nvgen = [find_program('nvgen'), 'build', '-o', '@OUTDIR@', '--dep-target', '@OUTPUT0@', '@INPUT@']
examples = meson.current_source_dir() / '..'
out = meson.current_build_dir()

# Link mode: the wrappers of what the library defines.
geo_includes = include_directories('../geo/include')
geo = static_library('geo', '../geo/geo.c', include_directories: geo_includes)
geo_ranges = custom_target('geo-ranges', input: '../geo/include/geo.h',
  output: ['Geo.nvgen.rsp', 'Geo.nvgen.o'], depfile: 'Geo.nvgen.d',
  command: nvgen + ['--name', 'Geo', '--library', geo])
executable('geo', '../geo/main.c', include_directories: geo_includes,
  link_args: ['-Xlinker', '@' + out / 'Geo.nvgen.rsp'], link_whole: geo, link_depends: geo_ranges)

# Overlay mode. Tree.cflags names the copies and then the originals, so no include directory may
# come before it. Tree.nvgen.h tells Ninja that a copy has changed.
tree_includes = examples / 'tree/include'
tree_ranges = custom_target('tree-ranges', input: '../tree/include/tree.hpp',
  output: ['Tree.nvgen.h', 'Tree.cflags', 'Tree.nvgen.rsp'], depfile: 'Tree.nvgen.d',
  command: nvgen + ['--name', 'Tree', '--mode', 'overlay', '--root', tree_includes, '-I', tree_includes])
tree = declare_dependency(sources: tree_ranges[0],
  compile_args: ['@' + out / 'Tree.cflags', '-include', 'Tree.nvgen.h'],
  link_args: ['-Xlinker', '@' + out / 'Tree.nvgen.rsp'])
executable('tree', '../tree/main.cpp', dependencies: tree)
