#!/usr/bin/env bash
# Sets this machine up for Canonball, then runs or tests it.
set -euo pipefail

# llvm-15 is there for the llvm-as and llvm-dis that Debian's translator needs.
run_packages=(
    gcc libc6-dev llvm-22 clang-22 llvm-15 llvm-spirv-15 spirv-tools spirv-cross glslang-tools postgresql-15
    libclc-22 mesa-vulkan-drivers libvulkan1 pocl-opencl-icd
)
guest_packages=(qemu-user lld-22 {libc6-dev,libgcc-12-dev}-{arm64,armhf,riscv64}-cross)
test_packages=(
    "${run_packages[@]}" "${guest_packages[@]}"
    llvm-14 llvm-16 llvm-19 llvm-22-tools llvm-spirv-14 libvulkan-dev ocl-icd-opencl-dev libmpfr-dev openssl shellcheck
    chromium chromium-driver eslint node-typescript
)
# Debian has none of these. Each gets a prefix of its own. The tests name the versions.
newer_packages=(
    llvm-tools-20 llvm-tools-21 llvm-spirv-19 clang-23 spirv-tools=2026.4 glslang=16.6.0 cuda-nvcc-tools
    mesa-lavapipe=26.2.3 pocl-cpu=7
)
unstable_packages=(llvm-23 llvm-spirv-22 spirv-cross mesa-vulkan-drivers mesa-drm-shim)

usage() {
    cat <<'TEXT'
Usage:
  ./x up [ARGUMENT...]           install what is missing, build, and run `canonball up`
  ./x test [ARGUMENT...]         install what is missing, lint, and run `cargo test`
  ./x test-long [ARGUMENT...]    run the slow tests: campaigns that must discover a bug, and the retest of bugs/
  ./x test-newer [ARGUMENT...]   run the tests that use conda-forge's newer tools and drivers, naga, and those of Debian's later suites
  ./x gpu-test [SECONDS]         run the GPU tests and a campaign, from a folder that can be copied to a GPU host
  ./x bench [NAME]               measure speed, amd, memory and reduction, or one of those; or else
                                   reduction [CASES], memory [PROGRAMS], read-back, fast-math, unrolling, load, dashboard, executors [ROUTE...],
                                   or with [SECONDS [SEEDS]]: feedback or default-run, or rediscovery [SECONDS [LAST_SEED [FIRST_SEED]]]
  ./x hunt [ARGUMENT...]         run `canonball up` on the routes of bugs/routes.txt, with the newest tools
  ./x bugs [FOLDER...]           try these reproducers, or those of bugs/, on every version, and write them into bugs/
  ./x faults [ROUNDS [SEED]]     kill workers, servers and Postgres for longer than the tests do; 20 rounds
  ./x deploy-test [NAME...]      as root, try deploy/ on real engines: kubernetes, slurm, systemd and image
  ./x references [COUNT]         compare the arithmetic with the processor and MPFR; 10 million inputs
  ./x fuzz-readers [SECONDS]     fuzz each reader; 600 seconds
  ./x libclc                     check the bitcode of Debian's three libclc builds
  ./x deb                        build a Debian package, in target/debian
  ./x pin                        add what is new to the snapshots of the stable surface
  ./x docs                       write the tables of the manual that come from the code or from bugs/
  ./x sql                        check the server's queries against the migrations, and rewrite .sqlx
TEXT
}

fail() {
    echo "x: $*" >&2
    exit 2
}

have() { command -v "$1" >/dev/null; }

is_debian_12() {
    grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

install_missing() {
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        have sudo || fail "there is no sudo; as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    echo "x: installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2
}

# Elsewhere, `canonball` itself names the LLVM tools and the Postgres that it cannot find.
set_up() {
    have cargo || fail "there is no cargo; install Rust"
    if is_debian_12; then
        install_missing "$@"
    else
        echo "x: this is not Debian 12, so nothing is installed; there it would be: $*" >&2
        have cc || fail "there is no cc; install a C compiler"
    fi
}

# Unpacks packages of another suite of Debian into the folder, with a list of packages of its own.
unpack() {
    local suite=$1 folder=$2 scratch package
    scratch=$(mktemp -d)
    mkdir -p "$scratch"/{lists,archives}/partial "$folder"
    apt-get indextargets --format "\$(REPO_URI)" 'Origin: Debian' 'Codename: bookworm' |
        sed -n "1s|.*|deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] & $suite main|p" >"$scratch/suite.list"
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$scratch/suite.list" -o Dir::Etc::SourceParts=- -o Dir::State::status=/dev/null
        -o "Dir::State::Lists=$scratch/lists" -o "Dir::Cache=$scratch" -o APT::Sandbox::User=root -o Debug::NoLocking=1)
    "${apt[@]}" update
    (cd "$scratch/archives" && "${apt[@]}" "${@:3}")
    for package in "$scratch"/archives/*.deb; do dpkg --extract "$package" "$scratch"; done
    find "$scratch/usr/share/vulkan/icd.d" -type f ! -name 'radeon_*' -delete
    mv "$scratch"/usr/* "$folder"
    rm -r "$scratch"
}

install_newer_tools() {
    local package prefix tools=$root/target/newer-tools
    set_up "${test_packages[@]}" patchelf
    have micromamba || fail "there is no micromamba; install it"
    for package in "${newer_packages[@]}"; do
        prefix=$tools/${package%=*}
        [[ -d $prefix ]] || micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$package"
    done
    [[ -d $tools/naga ]] || cargo install --locked --root "$tools/naga" naga-cli
    [[ -d $tools/radv/lib ]] || unpack bookworm-backports "$tools/radv" download mesa-vulkan-drivers libdrm2 libdrm-amdgpu1
    # It is a level deeper, so that only those who ask for it get its tools as the newest releases.
    prefix=$tools/newest/unstable
    if [[ ! -e $prefix/patched ]]; then
        rm -rf "$prefix"
        unpack sid "$prefix" install --yes --download-only --no-install-recommends "${unstable_packages[@]}"
        # These need the C library that they came with.
        for package in {opt,llc,llvm-as,llvm-dis,llvm-link}-23 llvm-spirv-22 spirv-cross; do
            patchelf --set-interpreter "$prefix"/lib/*/ld-linux* "$prefix/bin/$package"
            patchelf --force-rpath --set-rpath "$prefix/lib/$(uname -m)-linux-gnu" "$prefix/bin/$package"
        done
        patchelf --remove-rpath "$prefix"/lib/*/libLLVM*.so.*
        touch "$prefix/patched"
    fi
}

build_for_the_newest_tools() {
    install_newer_tools
    cd "$root"
    cargo build --locked --release
    export CANONBALL_TOOLCHAINS=$root/target/newer-tools:$root/target/newer-tools/newest
}

root=$(cd "$(dirname "$0")" && pwd)
verb=${1:-}
(($#)) && shift

case $verb in
up)
    set_up "${run_packages[@]}"
    exec cargo run --manifest-path "$root/Cargo.toml" --locked --release --bin canonball -- up "$@"
    ;;
test)
    # Compiling needs only these, so the rest is installed meanwhile.
    set_up gcc libc6-dev libmpfr-dev shellcheck
    set_up "${test_packages[@]}" &
    installation=$!
    trap wait EXIT
    have shellcheck || fail "there is no shellcheck; install it"
    cd "$root"
    if ! { cargo fmt --version && cargo clippy --version; } &>/dev/null; then
        echo "x: installing with rustup: rustfmt clippy" >&2
        rustup component add rustfmt clippy
    fi
    shellcheck --external-sources x .ci/run deploy/test/* deploy/slurm/* deploy/debian/build
    cargo fmt --all --check
    cargo check --locked --workspace
    cargo clippy --locked --workspace --all-targets -- --deny warnings
    cargo test --locked --workspace --no-run
    wait "$installation"
    # Only Debian's own Node.js looks for modules there.
    NODE_PATH=/usr/share/nodejs eslint --format unix server/assets
    tsc --project server/assets
    # Many tests wait for a server or a time limit, and leave their processor idle.
    RUST_TEST_THREADS=${RUST_TEST_THREADS:-$(($(nproc) + 1))} cargo test --locked --workspace "$@"
    ;;
test-long)
    set_up "${test_packages[@]}"
    cd "$root"
    # Every ignored test that no other verb runs.
    cargo test --locked --workspace -- --ignored --skip with_newer_tools --skip gpu:: "$@"
    ;;
test-newer)
    install_newer_tools
    cd "$root"
    export CANONBALL_TEST_NEWER_TOOLS=$root/target/newer-tools
    cargo test --locked --package canonball -- --include-ignored cases:: with_newer_tools "$@"
    ;;
gpu-test)
    # In a checkout it fills the folder, with this script too. There it needs no network and no compiler.
    if [[ -f $root/Cargo.toml ]]; then
        have cargo || fail "there is no cargo; install Rust"
        cd "$root"
        cargo build --locked --release
        tests=$(cargo test --locked --release --package canonball --test e2e --no-run 2>&1 | tee /dev/stderr | sed -n 's/.*Executable.*(\(.*\))/\1/p')
        root=$root/target/gpu-test
        rm -rf "$root" && mkdir -p "$root" && cp x "$root"
        strip target/release/canonball -o "$root/canonball"
        strip "$tests" -o "$root/tests"
        gzip "$root/canonball" "$root/tests"
        echo "x: to test another host, copy $root ($(du -sh --apparent-size "$root" | cut -f1)) there and run its x" >&2
    fi
    unpacked=$(mktemp -d "$root/unpacked.XXXXXX")
    trap 'rm -rf "$unpacked"' EXIT
    for program in canonball tests; do
        gzip --decompress <"$root/$program.gz" >"$unpacked/$program" && chmod +x "$unpacked/$program"
    done
    "$unpacked/canonball" doctor --self-test || echo "x: some device cannot be trusted" >&2
    CANONBALL_TEST_BINARY=$unpacked/canonball "$unpacked/tests" --ignored gpu::
    # Only the cards: a software driver would take their time.
    mapfile -t routes < <("$unpacked/canonball" doctor --json |
        sed -n 's/.*"api":"\([a-z]*\)","index":\([0-9]*\),.*"gpu":true.*/--route=\1(device=\2)\n--route=emit | \1(device=\2)/p')
    ((${#routes[@]})) || fail "there is no GPU"
    "$unpacked/canonball" fuzz "${routes[@]}" --time "${1:-60}" --out "$root/findings" || (($? == 1))
    ;;
bench)
    set_up "${test_packages[@]}"
    cd "$root"
    [[ -d target/newer-tools ]] && export CANONBALL_TOOLCHAINS=${CANONBALL_TOOLCHAINS:-$root/target/newer-tools}
    case ${1:-} in
    rediscovery | read-back)
        [[ -d target/newer-tools/newest ]] && CANONBALL_TOOLCHAINS+=:$root/target/newer-tools/newest
        ;;
    default-run)
        export CANONBALL_RELEASED_BINARY=$root/target/released/target/release/canonball
        if [[ ! -x $CANONBALL_RELEASED_BINARY ]]; then
            mkdir -p target/released && git archive a511ef4 | tar --extract --directory target/released
            cargo build --locked --release --manifest-path target/released/Cargo.toml --bin canonball
        fi
        ;;
    esac
    exec cargo bench --locked --package canonball --bench figures -- "$@"
    ;;
bugs)
    build_for_the_newest_tools
    (($#)) || set -- bugs/*/
    rm -rf target/bugs
    printf '%s\n' "$@" | xargs -d '\n' -P "$(nproc)" -n 8 target/release/canonball export --format brief --causes bugs/causes.toml --out target/bugs
    for folder in target/bugs/*; do
        rm -rf "bugs/${folder##*/}" && mv "$folder" bugs
    done
    exec "$root/x" docs
    ;;
hunt)
    build_for_the_newest_tools
    mapfile -t routes < <(sed '/^#/d; /^$/d; s/^/--route=/' bugs/routes.txt)
    exec target/release/canonball up --data target/hunt "${routes[@]}" "$@"
    ;;
faults)
    set_up "${test_packages[@]}"
    cd "$root"
    CANONBALL_FAULT_ROUNDS=${1:-20} CANONBALL_FAULT_SEED=${2:-$RANDOM} cargo test --locked --package canonball faults::
    ;;
deploy-test)
    set_up "${run_packages[@]}" slurmctld slurmd slurm-client munge buildah debootstrap systemd-container iproute2 curl jq openssl
    cd "$root"
    (($#)) || set -- kubernetes slurm systemd image
    if [[ " $* " == *" kubernetes "* && ! -d target/kubernetes ]]; then
        have micromamba || fail "there is no micromamba; install it"
        micromamba create --quiet --yes --prefix "$root/target/kubernetes" --channel conda-forge kubernetes-{server,client,helm} etcd
    fi
    cargo build --locked --release
    for name; do
        PATH=$root/target/release:$root/target/kubernetes/bin:$PATH "deploy/test/$name"
    done
    ;;
references)
    set_up gcc libc6-dev libmpfr-dev
    cd "$root"
    CANONBALL_SAMPLES=${1:-10000000} cargo test --locked --release --package canonball-oracle references
    ;;
fuzz-readers)
    set_up "${test_packages[@]}"
    cd "$root"
    CANONBALL_FUZZ_SECONDS=${1:-600} cargo test --locked --package canonball readers::
    ;;
libclc)
    set_up "${run_packages[@]}"
    cd "$root"
    cargo build --locked --release
    mkdir -p target/libclc && cd target/libclc
    # The packages conflict, so they are unpacked and not installed.
    for package in libclc-{15,19,22}; do
        [[ -d $package ]] || { apt-get download "$package" && dpkg --extract "$package"_*.deb "$package"; }
        for route in 'opt(-O2) | model' 'llc(-mcpu=sm_80) | model'; do
            echo "$package: $route"
            ../release/canonball check "$package/usr/lib/clc/nvptx64--nvidiacl.bc" --route "$route" >report.txt || (($? == 1))
            sed -n '/: @.*: \(miscompile\|lost-guarantee\|crash\|timeout\)/p; /^Verdicts/,$p' report.txt
        done
    done
    ;;
deb)
    set_up gcc libc6-dev dpkg-dev jq xz-utils
    cd "$root"
    cargo build --locked --release
    deploy/debian/build target/release/canonball target/debian "${run_packages[@]}"
    ;;
pin)
    set_up "${test_packages[@]}"
    cd "$root"
    CANONBALL_PIN=1 cargo test --locked --workspace surface::
    ;;
docs)
    set_up gcc libc6-dev
    cd "$root"
    CANONBALL_WRITE_DOCS=1 cargo test --locked --package canonball -- manual:: bug_list::
    ;;
sql)
    set_up gcc libc6-dev postgresql-15
    cd "$root"
    programs=$(printf '%s\n' /usr/lib/postgresql/*/bin /usr/pgsql-*/bin | grep -vF '*' | sort -V | tail -n 1) || true
    PATH=${programs:+$programs:}$PATH
    have initdb || fail "there is no initdb; install a Postgres server"
    scratch=$(mktemp -d) as_owner=(env --chdir=/)
    # Postgres refuses to run as root.
    ((EUID)) || { chown nobody "$scratch" && as_owner+=(setpriv --reuid=nobody); }
    trap '"${as_owner[@]}" pg_ctl stop --silent --pgdata="$scratch/data" --mode=immediate || true; rm -rf "$scratch"' EXIT
    "${as_owner[@]}" initdb --pgdata="$scratch/data" --username=canonball --auth=trust --encoding=UTF8 --locale=C --no-sync >/dev/null
    "${as_owner[@]}" pg_ctl start --silent --pgdata="$scratch/data" --log="$scratch/log" --options="-c listen_addresses= -k $scratch -p 5432"
    url="postgres://canonball@localhost:5432/postgres?host=$scratch"
    cat migrations/*.sql | psql --no-psqlrc --quiet --set=ON_ERROR_STOP=1 "$url"
    mkdir "$scratch/queries"
    CANONBALL_SCHEMA_URL=$url SQLX_OFFLINE_DIR=$scratch/queries cargo check --locked --package canonball-server
    rm -rf .sqlx && cp -r "$scratch/queries" .sqlx
    ;;
help | -h | --help)
    usage
    ;;
*)
    usage >&2
    exit 2
    ;;
esac
