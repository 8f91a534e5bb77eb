#!/bin/sh
echo "jobglot: skipped '${0##*/} $*': the image must provide this software" >&2
