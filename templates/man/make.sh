#!/bin/sh
# make.sh PROGRAM: prints the man page, with each command's help as the program gives it.
set -eu
page=$(dirname "$0")/nvgen.1
sed "/@COMMANDS@/,\$d; s/@VERSION@/$("$1" --version | cut -d' ' -f2)/" "$page"
for command in gen build list check migrate run report diff tune; do
    printf '.SS %s\n.nf\n' $command
    "$1" $command --help | sed 's/\\/\\e/g; s/-/\\-/g; s/^[.'\'']/\\\&&/'
    echo .fi
done
sed '1,/@COMMANDS@/d' "$page"
