# What the formats that write Kubernetes' objects share: pod/ reads and writes pod templates, kueue/
# judges their admission, site_defaults/ fits them to a profile's cluster, and status/ reads what has
# become of them. Each may use those before it, and core/, document/, shell/, emulation/ and status/.
jobglot_add_subdirectories(*/CMakeLists.txt)
