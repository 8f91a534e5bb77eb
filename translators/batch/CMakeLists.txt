# What the managers of batch jobs share. A Dialect, in dialect.h, describes one of them, and this
# folder reads and writes its files. It may use core/, document/, shell/, emulation/ and launch/.
#
#   header/    directives: their lines, options and values, and their place in native_configs
#   site/      a profile's section, the site's partitions, and whether a job fits them
#   body/      the part of a script that runs, for a job that comes from elsewhere
#   stand_in/  the manager's variables and commands, for a script that goes elsewhere
jobglot_library(batch jobglot_batch_body jobglot_batch_stand_in)
add_subdirectory(body)
add_subdirectory(header)
add_subdirectory(site)
add_subdirectory(stand_in)
