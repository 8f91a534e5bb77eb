# Shell text. lexer.h reads quotes and quoting.h writes them. On those stand the marks around generated
# blocks (blocks.h) and the scan of users' scripts (scanner.h). It may use core/.
jobglot_library(shell jobglot_core)
