# Shell text: quoting, the scanner of users' scripts, and the marks around generated blocks. It may use
# core/.
jobglot_library(shell jobglot_core)
