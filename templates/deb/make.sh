#!/bin/sh
# make.sh TREE VERSION DIRECTORY: makes a Debian package there, of what is installed in TREE/usr.
set -eu
tree=$1 version=$2 directory=$3
architecture=$(dpkg --print-architecture)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# libclang needs its own headers too, which come in a package apart.
mkdir "$work/debian"
: >"$work/debian/control"
# auto.so needs only the runtime, which is in this package.
libraries=$(cd "$work" && find "$tree/usr/lib/nvgen" -name '*.so' ! -name auto.so -exec dpkg-shlibdeps -O "$tree/usr/bin/nvgen" {} + 2>/dev/null)
libraries=${libraries#shlibs:Depends=}
headers=$(echo "$libraries" | sed -n 's/.*libclang1-\([0-9]*\).*/, libclang-common-\1-dev/p')

mkdir -p "$tree/DEBIAN"
chmod 755 "$tree" "$tree/DEBIAN"
gzip -9n "$tree/usr/share/man/man1/nvgen.1"
echo 'activate-noawait ldconfig' >"$tree/DEBIAN/triggers"
sed "s/@VERSION@/$version/; s/@ARCHITECTURE@/$architecture/; s/@DEPENDS@/$libraries$headers/" "$(dirname "$0")/control" |
    MAINTAINER=${DEB_MAINTAINER:-nvgen <root@localhost>} awk '/@MAINTAINER@/ { $0 = "Maintainer: " ENVIRON["MAINTAINER"] } 1' \
        >"$tree/DEBIAN/control"
dpkg-deb --root-owner-group --build "$tree" "$directory/nvgen_${version}_$architecture.deb"
