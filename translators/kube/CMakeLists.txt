# What the formats that write Kubernetes' objects share: pod/ reads and writes pod templates,
# site_defaults/ applies a profile to them, and kueue/ judges their admission. The last two may use
# pod/, and all may use core/, document/, shell/ and emulation/.
jobglot_add_subdirectories(*/CMakeLists.txt)
