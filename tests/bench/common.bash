# Every benchmark starts by sourcing this file. It then stands in a scratch directory that is removed
# at the end, with an empty cache and none of the settings that would change what nvgen does.
# shellcheck shell=bash disable=SC2034
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
nvgen=${NVGEN_BUILD:-$here/../../build}/bin/nvgen
nvtx=$("$here/../../.ci/locate" nvtx)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset NVTX_INJECTION64_PATH NVGEN_LEVEL NVGEN_FILTER NVGEN_DEPTH NVGEN_THROTTLE NVGEN_SHOW
export NVGEN_CACHE=$scratch/cache
