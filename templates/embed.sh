#!/bin/sh
# Prints C that holds the named templates, for the build to compile into nvgen.
set -eu
echo 'const char *const embedded_templates[] = {'
for file; do
    name=${file#templates/}
    echo "\"${name%.in}\","
    sed 's/[\\"?]/\\&/g; s/.*/    "&\\n"/' "$file"
    echo '    ,'
done
echo '0};'
