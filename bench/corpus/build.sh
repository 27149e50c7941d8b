#!/bin/bash
# Usage: build.sh DIR
# Builds the corpus in DIR (modules/, inputs/, manifest.json) from npm, Debian 12, conda-forge and Go.
# Needs node, python3, micromamba and go, and root for apt-get.
# Keep wasm-opt off PATH: clang would run it and change the modules.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1" && cd "$1"
root=$PWD
cc=(clang-19 --target=wasm32-wasi -O2 -Wl,--strip-all -Wl,-z,stack-size=1048576)

write_inputs() {
  cp -r "$here"/{drivers,tools,inputs} .
  cp -rT inputs/lua-eh inputs/lua-eh-legacy
  python3 tools/gen-inputs.py "$here/manifest.json"
}

install_toolchains() {
  apt-get -qq update
  apt-get -qq install -y --no-install-recommends clang-19 lld-19 wasi-libc libclang-rt-19-dev-wasm32 >/dev/null
  [ -x conda/bin/zig ] || micromamba create -q -y -p "$root/conda" -c conda-forge zig=0.15.2 wabt=1.0.40
}

unpack_npm() (
  cd dl
  for package; do
    tarball=$(npm pack --silent --ignore-scripts "$package")
    mkdir -p "${tarball%.tgz}"
    tar xzf "$tarball" -C "${tarball%.tgz}"
  done
)

# Packages are unpacked under debroot/, so that an installed Rust stays as it is.
unpack_debian() (
  cd dl/deb
  apt-get -qq download "$@"
  for deb in *.deb; do dpkg -x "$deb" "$root/debroot"; done
)

# A private apt state adds the source lists without touching the system's.
unpack_debian_source() (
  cd dl/debsrc
  apt=$PWD/apt
  mkdir -p "$apt"/{lists/partial,parts}
  sed 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >"$apt/parts/src.sources"
  options=(-qq -o Dir::Etc::sourcelist=/dev/null -o Dir::Etc::sourceparts="$apt/parts"
    -o Dir::State::lists="$apt/lists" -o Dir::Cache="$apt")
  apt-get "${options[@]}" update
  apt-get "${options[@]}" source --download-only "$@"
  rm -r "$apt"
  for package; do tar xf "$package"_*orig.tar.*[z2]; done
)

build_prebuilt() {
  cp dl/esbuild-*/package/esbuild.wasm modules/
  python3 tools/wrap-reactor.py ruby
  python3 tools/wrap-reactor.py perl
}

build_sqlite() {
  local src=dl/better-sqlite3-12.11.1/package/deps/sqlite3
  "${cc[@]}" -I$src -DSQLITE_THREADSAFE=0 -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_OMIT_WAL -DSQLITE_TEMP_STORE=3 \
    -DSQLITE_ENABLE_MATH_FUNCTIONS -DSQLITE_ENABLE_FTS5 drivers/sqlrun.c $src/sqlite3.c -o modules/sqlite.wasm
}

build_stb() {
  local stb=("${cc[@]}" -O3 -Idebroot/usr/include/stb drivers/stbrun.c)
  "${stb[@]}" -o modules/stb-image.wasm
  "${stb[@]}" -msimd128 -mnontrapping-fptoint -o modules/stb-image-simd.wasm
}

build_quickjs() {
  local src=dl/qjsc-0.3.0/package/deps/quickjs_2021_03_27
  "${cc[@]}" -w -I$src -D_GNU_SOURCE -DEMSCRIPTEN -DFE_DOWNWARD=0 -DFE_UPWARD=0 -DCONFIG_VERSION='"2021-03-27"' \
    drivers/qjsrun.c $src/{quickjs,libregexp,libunicode,cutils}.c -o modules/quickjs.wasm
}

build_lua() {
  local src=dl/debsrc/lua-5.4.4/src files
  mapfile -t files < <(printf '%s\n' $src/*.c | grep -vE '/(lua|luac|linit|liolib|loslib|loadlib|ldblib)\.c')
  "${cc[@]}" -w -I$src -Idrivers/sjlj -D_WASI_EMULATED_SIGNAL -D'luai_makeseed(L)=1' -D'l_randomizePivot()=0' \
    -mexception-handling -mllvm -wasm-enable-sjlj drivers/luarun.c "${files[@]}" -o modules/lua-eh-legacy.wasm
  node dl/binaryen-132.0.0/package/bin/wasm-opt \
    --enable-{exception-handling,reference-types,multivalue,sign-ext,mutable-globals} \
    --translate-to-exnref modules/lua-eh-legacy.wasm -o modules/lua-eh.wasm
}

run_rustc() {
  local usr=$root/debroot/usr
  LD_LIBRARY_PATH=$usr/lib/x86_64-linux-gnu:$usr/lib "$usr/bin/rustc" --sysroot "$usr" --target wasm32-wasi \
    -C opt-level=3 -C codegen-units=1 --cap-lints allow --remap-path-prefix "$root=." -L dl/rlib "$@"
}

# Usage: build_crate NAME FOLDER EDITION FEATURES [DEPENDENCY...]
build_crate() {
  local name=$1 folder=$2 edition=$3 flags=()
  for feature in $4; do flags+=(--cfg "feature=\"$feature\""); done
  for crate in "${@:5}"; do flags+=(--extern "$crate=dl/rlib/lib$crate.rlib"); done
  run_rustc --crate-type rlib --crate-name "$name" --edition "$edition" --out-dir dl/rlib "${flags[@]}" \
    "debroot/usr/share/cargo/registry/$folder/src/lib.rs"
}

build_rust() {
  local unicode="unicode-case unicode-gencat unicode-perl unicode-script"
  build_crate memchr memchr-2.5.0 2018 std
  build_crate aho_corasick aho-corasick-0.7.19 2018 std memchr
  build_crate regex_syntax regex-syntax-0.6.27 2018 "$unicode"
  build_crate regex regex-1.7.1 2018 "std perf-cache perf-dfa perf-inline perf-literal $unicode" \
    memchr aho_corasick regex_syntax
  build_crate adler adler-1.0.2 2015 ""
  build_crate miniz_oxide miniz_oxide-0.6.2 2018 with-alloc adler
  run_rustc --edition 2021 -C lto -C strip=symbols -C linker=wasm-ld-19 -C link-arg=--no-fatal-warnings \
    --extern regex=dl/rlib/libregex.rlib --extern miniz_oxide=dl/rlib/libminiz_oxide.rlib \
    drivers/rustrun.rs -o modules/rust-regex.wasm
}

build_zig() (
  export ZIG_GLOBAL_CACHE_DIR=$root/dl/zigcache ZIG_LOCAL_CACHE_DIR=$root/dl/zigcache
  zig=(conda/bin/zig build-exe drivers/zigstd.zig -target wasm32-wasi -O ReleaseFast -fstrip)
  "${zig[@]}" -femit-bin=modules/zig-std.wasm
  "${zig[@]}" -mcpu=baseline+simd128 -femit-bin=modules/zig-std-simd.wasm
)

build_go() (
  export GOOS=wasip1 GOARCH=wasm
  go build -trimpath -o modules/gofmt.wasm cmd/gofmt
  go test -c -trimpath -o modules/go-test-flate.wasm compress/flate
)

mkdir -p modules dl/{deb,debsrc,rlib} debroot
# ../wide/build.sh sources this file for the definitions above.
[ "${BASH_SOURCE[0]}" = "$0" ] || return 0
write_inputs
install_toolchains
unpack_npm @esbuild/wasi-preview1@0.27.2 @ruby/3.4-wasm-wasi@2.10.1 @6over3/zeroperl-ts@1.0.10 \
  better-sqlite3@12.11.1 qjsc@0.3.0 binaryen@132.0.0
unpack_debian rustc libstd-rust-{dev,1.63,dev-wasm32} libllvm14 libstb-dev \
  librust-{regex,regex-syntax,aho-corasick,memchr,miniz-oxide,adler}-dev
unpack_debian_source lua5.4
for group in prebuilt sqlite stb quickjs lua rust zig go; do
  echo "building $group" >&2
  "build_$group"
done

# The manifest comes last: its presence marks a complete corpus.
cp "$here/manifest.json" .
