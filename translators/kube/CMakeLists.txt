# What the formats that write Kubernetes' objects share: pod/ reads and writes pod templates, kueue/
# judges their admission, and site_defaults/ fits them to a profile's cluster. Each may use those
# before it, and core/, document/, shell/ and emulation/.
jobglot_add_subdirectories(*/CMakeLists.txt)
