# Two calls, because core must exist before the targets that share its precompiled header.
jobglot_add_subdirectories(*/CMakeLists.txt)
jobglot_add_subdirectories(backends/*/CMakeLists.txt)
