# Core must exist before the targets that share its precompiled header.
add_subdirectory(core)
jobglot_add_subdirectories(*/CMakeLists.txt)
