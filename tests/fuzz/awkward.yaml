# Values that a careless writer or parser would take for something else. The fuzzer and the
# property tests both draw on them. "touch canary" shows the latter that a text was run.
texts:
  - "it's"
  - 'say "hi"'
  - "'; touch canary; '"
  - '"; touch canary; "'
  - "; touch canary #"
  - $(touch canary)
  - "`touch canary`"
  - "a\ntouch canary\n"
  - "a\rtouch canary"
  - "a\r\nb"
  - "a\\\nb"
  - "a\n\n"
  - "\n  a"
  - a\
  - \n\\ \"
  - $HOME ${PATH} $1 $@
  - $(HOME)
  - $$(HOME) $$
  - $
  - "%j %% %"
  - "{uri} {{a}}"
  - "a\n#SBATCH --qos=injected"
  - a --qos=injected
  - "#SBATCH hetjob"
  - hetjob
  - "a\n---\ninjected: true"
  - "---"
  - "..."
  - "a: injected"
  - "a:"
  - "a #b"
  - "#a"
  - "- a"
  - -n
  - --help
  - "-"
  - "a\nEOF\ntouch canary"
  - "a\nEND\ntouch canary"
  - "#!/bin/sh"
  - "* ?"
  - "~"
  - "~root"
  - "&a *a !a"
  - "[a, b]"
  - "{a,b}"
  - "a|b>canary"
  - a,b:c=d
  - ../a
  - "<<"
  - "="
  - " a"
  - "a "
  - "a\tb"
  - "no"
  - "On"
  - "y"
  - "null"
  - "0750"
  - "0x1F"
  - "1_000"
  - "1e3"
  - "1:30"
  - ".inf"
  - "2001-01-01"
  - "\x01\x1b[0m\x7f"
  - "a\0b"
  - "a\Nb"
  - "a\Lb\Pc"
  - "\uFEFFa"
  - "\uFFFE\uFFFF"
  - "a\_b"
  - "é日本語\U0001F600\u202E"
  - ""
numbers:
  [0, -1, 1, 2, 3, 7, 59, 60, 255, 1000, 1024, 65535, 65536, 100000, 100001, 4000000, 35791394,
   2147483646, 2147483647, 2147483648, -2147483648, 4294967295, 4294967296, 315576000000,
   9007199254740993, 9223372036854775, 9223372036854775807, -9223372036854775808,
   18446744073709551616, 0.5, 0.0001, 1.0, -0.0, 1e18, 1e30, 1e-30, 1e999, .nan, 1m, 1500m, 1n, 1Ki,
   1M, 8Ei, 7Ei, 0.5s, 1ns, 90s, 2562047h]
