#!/bin/bash
# Usage: build.sh DIR
# Builds every set but the corpus in DIR, with the corpus's layout and toolchains.
# Modules that exist are kept: delete one to build it again.
wide=$(cd "$(dirname "$0")" && pwd)
source "$wide/../corpus/build.sh" "$1"
cc+=(-w -I"$wide/c" -DNDEBUG)
cxx=(clang++-19 "${cc[@]:1}" -std=c++17 -fno-exceptions)
sources=dl/debsrc

fetch() {
  install_toolchains
  apt-get -qq install -y --no-install-recommends libc++-19-dev-wasm32 libc++abi-19-dev-wasm32 >/dev/null
  unpack_debian rustc libstd-rust-{dev,1.63,dev-wasm32} libllvm14 libeigen3-dev nlohmann-json3-dev \
    librust-{num-bigint,num-integer,num-traits,pulldown-cmark,bitflags,unicase,memchr}-dev
  unpack_debian_source zlib libzstd lz4 bzip2 libsodium libtommath pcre2 expat
  touch dl/fetched
}

# Each build_ function writes the module $out.
c() { "${cc[@]}" "$wide/c/$1.c" "${@:2}" -o "$out"; }
cpp() { "${cxx[@]}" "$wide/cpp/$1.cpp" "${@:2}" -o "$out"; }

build_zlib() {
  local src=("$sources"/zlib-*)
  c compress -DUSE_ZLIB -I"$src" "$src"/{adler32,crc32,compress,uncompr,deflate,trees,inflate,inffast,inftrees,zutil}.c
}

build_lz4() {
  local src=("$sources"/lz4-*/lib)
  c compress -DUSE_LZ4 -I"$src" "$src"/lz4{,hc}.c
}

build_zstd() {
  local src=("$sources"/zstd-*/lib)
  c compress -DUSE_ZSTD -DZSTD_NO_TRACE -I"$src" "$src"/{common,compress,decompress}/*.c
}

build_bzip2() {
  local src=("$sources"/bzip2-*)
  c compress -DUSE_BZIP2 -DBZ_NO_STDIO -I"$src" "$src"/{blocksort,huffman,crctable,randtable,compress,decompress,bzlib}.c
}

# libsodium uses 128-bit products, as its own configure script chooses for this target.
build_sodium() {
  local src=("$sources"/*libsodium*/src/libsodium)
  cp "$src"/../../builds/msvc/version.h "$src"/include/sodium/
  c sodium -DCONFIGURED -DNATIVE_LITTLE_ENDIAN -DHAVE_TI_MODE -I"$src"/include -I"$src"/include/sodium \
    "$src"/crypto_sign/ed25519/ref10/{keypair,sign,open}.c "$src"/crypto_core/ed25519/ref10/*.c \
    "$src"/crypto_scalarmult/curve25519/{,ref10/}*.c "$src"/crypto_hash/sha512/cp/*.c "$src"/crypto_verify/sodium/*.c \
    "$src"/crypto_stream/{xsalsa20,salsa20,salsa20/ref}/*.c "$src"/crypto_core/{salsa/ref,hsalsa20/ref2}/*.c \
    "$src"/crypto_onetimeauth/poly1305/{,donna/}*.c "$src"/crypto_generichash/blake2b/ref/{*-ref,generic*}.c \
    "$src"/sodium/utils.c -D_WASI_EMULATED_SIGNAL
}

# One translation unit saves starting the compiler 160 times.
build_tommath() {
  local src=("$sources"/libtommath-*)
  printf '#include "%s"\n' "$root/$src"/bn_{cutoffs,mp_*,s_mp_*}.c | grep -vE 'rand|prime' >dl/tommath-all.c
  c tommath -I"$src" -DMP_28BIT -fvisibility=hidden dl/tommath-all.c
}

build_pcre2() {
  local src=("$sources"/pcre2-*/src)
  cp "$src"/config.h{.generic,}
  cp "$src"/pcre2.h{.generic,}
  cp "$src"/pcre2_chartables.c{.dist,}
  c pcre2 -I"$src" -DHAVE_CONFIG_H -DHAVE_MEMMOVE -DPCRE2_CODE_UNIT_WIDTH=8 \
    "$src"/pcre2_{auto_possess,chartables,compile,context,find_bracket,match,match_data,newline,script_run,string_utils,study,tables,ucd}.c
}

build_expat() {
  local src=("$sources"/*expat-*/expat/lib)
  printf '#define %s\n' 'BYTEORDER 1234' XML_{NS,DTD,POOR_ENTROPY} 'XML_GE 1' 'XML_CONTEXT_BYTES 1024' >"$src"/expat_config.h
  c expat -I"$src" -D_WASI_EMULATED_GETPID -lwasi-emulated-getpid "$src"/xml{parse,role,tok}.c
}

build_float-kernels() { c float-kernels; }
build_recursion() { c recursion; }
build_simd-intrinsics() { c simd-intrinsics -msimd128; }
build_simd-loops() { c simd-loops -O3 -msimd128 -mnontrapping-fptoint; }
build_cpp-containers() { cpp containers; }
build_cpp-evaluator() { cpp evaluator; }
build_cpp-raytracer() { cpp raytracer; }
build_cpp-json() { cpp json -Idebroot/usr/include; }
build_cpp-eigen() { cpp eigen -Idebroot/usr/include/eigen3 -DEIGEN_NO_IO -DEIGEN_DONT_PARALLELIZE; }

# Usage: rust PROGRAM [CRATE...]
rust() {
  local flags=()
  for crate in "${@:2}"; do flags+=(--extern "$crate=dl/rlib/lib$crate.rlib"); done
  run_rustc --edition 2021 -C strip=symbols -C linker=wasm-ld-19 -C link-arg=--no-fatal-warnings \
    --remap-path-prefix "$wide=." "${flags[@]}" "$wide/rust/$1.rs" -o "$out"
}

build_rust-collections() { rust collections; }

# The crates' build scripts are not run, so this does their work.
build_rust-bigint() {
  local crates=debroot/usr/share/cargo/registry
  find $crates/num-{traits,integer}-*/src -name '*.rs' -exec sed -i 's/cfg(has_i128)/cfg(all())/' {} +
  build_crate num_traits num-traits-0.2.15 2015 std
  build_crate num_integer num-integer-0.1.44 2015 std num_traits
  python3 "$wide/tools/radix-bases.py" >dl/radix_bases.rs
  OUT_DIR=$root/dl build_crate num_bigint num-bigint-0.4.3 2018 std num_traits num_integer
  rust bigint num_bigint
}

build_rust-markdown() {
  build_crate memchr memchr-2.5.0 2018 std
  build_crate bitflags bitflags-1.3.2 2018 ""
  build_crate unicase unicase-2.6.0 2015 ""
  build_crate pulldown_cmark pulldown-cmark-0.9.2 2018 "" memchr bitflags unicase
  rust markdown pulldown_cmark
}

zig() {
  ZIG_GLOBAL_CACHE_DIR=$root/dl/zigcache ZIG_LOCAL_CACHE_DIR=$root/dl/zigcache \
    conda/bin/zig build-exe "$wide/zig/$1.zig" -target wasm32-wasi -O ReleaseFast -fstrip -femit-bin="$out"
}

build_zig-format() { zig format; }
build_zig-crypto() { zig crypto; }

golang() { GOOS=wasip1 GOARCH=wasm go build -C "$wide/go/$1" -trimpath -buildvcs=false -o "$root/$out"; }

build_go-json() { golang json; }
build_go-regexp() { golang regexp; }
build_go-bignum() { golang bignum; }
build_go-trees() { golang trees; }

freestanding() {
  local src=("$sources"/lz4-*/lib)
  c pointers --target="$1" -ffreestanding -nostdlib -mbulk-memory -mnontrapping-fptoint -I"$src"
}

build_pointers-32() { freestanding wasm32; }
build_pointers-64() { freestanding wasm64; }

# Usage: assemble NAME [FIELD]
assemble() { cat "$wide"/wat/{start,"$1"}.wat - <<<"${2-}" | go run -C "$wide/tools/assemble" . >"$out"; }

build_call-indirect-exported() { assemble call-indirect '(export "steps" (table $steps))'; }

build_module() {
  local out=dl/$1.wasm
  [ ! -e "modules/$1.wasm" ] || return 0
  echo "building $1" >&2
  if [ -e "$wide/wat/$1.wat" ]; then assemble "$1"; else "build_$1"; fi
  mv "$out" modules/
}

[ -e dl/fetched ] || fetch
python3 "$wide/tools/gen-inputs.py" "$wide/manifest.json"
for name in $(sed -n 's/^ *"name": "\(.*\)",$/\1/p' "$wide/manifest.json"); do build_module "$name"; done

# The manifest comes last: its presence marks a complete build.
cp "$wide/manifest.json" .
