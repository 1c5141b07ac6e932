#!/usr/bin/env bash
# Runs each fuzzer from a few seeds, and from the outside meshes and matrices if there are any.
# usage: run.sh BUILD SECONDS. FUZZ_PARSERS names some of them.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/../..")
data=${HEDDLE_TEST_DATA:+$(realpath "$HEDDLE_TEST_DATA")}
cd "$1"
read -ra parsers <<<"${FUZZ_PARSERS:-mesh fld case surface ukr npy matrix_market settings}"
mkdir -p corpus/{mesh,fld,case,surface,ukr,npy,matrix_market,settings}

cp "$checkout"/examples/flow/cases/*.ini corpus/case
printf '%%%%MatrixMarket matrix coordinate complex hermitian\n2 2 2\n1 1 1 0\n2 1 3 4\n' >corpus/matrix_market/sparse
printf '%%%%MatrixMarket matrix array real general\n2 1\n1.5\n-2e3\n' >corpus/matrix_market/dense
printf '\x93NUMPY\x01\x00\x3e\x00%s\n%032d' "{'descr': '<f8', 'fortran_order': False, 'shape': (1, 2, 2),}" 0 >corpus/npy/batch
printf 'x+CAF,-MPI' >corpus/settings/list
printf 'x256M' >corpus/settings/size
cp "$checkout"/tests/fuzz/*.{msh,rea} corpus/mesh
printf '%-132s\xfa\x61\xd1\x40\x01\x00\x00\x00%0112d' '#std 4 2 2 1 1 1 0.5 3 0 1 XUPTS01' 0 >corpus/fld/plane
printf 'filetemplate: a%%01d.f%%05d\nfirsttimestep: 1\nnumtimesteps: 2\n' >corpus/fld/index
printf 'OFF\n5 5 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n.5 .5 1\n4 3 2 1 0\n3 0 1 4\n3 1 2 4\n3 2 3 4\n3 3 0 4\n' >corpus/surface/pyramid
corners=('0 0 0' '1 0 0' '0 1 0' '0 0 1')
{
  echo solid
  for face in 021 013 123 032; do
    printf 'facet normal 0 0 0\nouter loop\nvertex %s\nvertex %s\nvertex %s\nendloop\nendfacet\n' \
      "${corners[${face:0:1}]}" "${corners[${face:1:1}]}" "${corners[${face:2:1}]}"
  done
  echo endsolid
} >corpus/surface/tetrahedron
{ printf '%80s\x04\x00\x00\x00' ''; head -c 200 /dev/zero; } >corpus/surface/binary
cp "$checkout"/examples/ukr/descriptions/*.json corpus/ukr
printf '%s\n' 'isa: avx256' 'blocksizes: {mr-in-mc: 10, kc: 100}' 'families:' \
  '- &a {family: a, preset: gemm_fma_bc_blocks, vectorize: m, unroll: 2, m: 2..3, n: [4, 5], default: 2x4}' \
  '- {<<: *a, family: b, vectorize: n}' >corpus/ukr/families
if [[ $data ]]; then
  find "$data/meshes" -size -100k -type f ! -name '*.md' -exec cp -f -t corpus/mesh {} +
  cp -f "$data"/hard-matrices/*.mtx corpus/matrix_market
  cp -f "$data"/nasto-cases/*.ini corpus/case
fi

# A matrix within the limits may take 1 GiB.
export SECONDS_EACH=$2
# shellcheck disable=SC2016  # the inner shell expands them
printf '%s\n' "${parsers[@]}" | xargs -P "$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)" -I {} bash -c '
  "bin/fuzz-$0" "corpus/$0" "-max_total_time=$SECONDS_EACH" -timeout=20 -rss_limit_mb=6000 "-artifact_prefix=$0-" 2>"$0.log" ||
    { tail -n 40 "$0.log"; exit 1; }
  echo "$0: $(tail -n 1 "$0.log")"' {}
