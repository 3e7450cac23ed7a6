//! A mistake gets one line, with its cause and its remedy, and exit status 2.

use std::{net::TcpListener, process::Command};

use crate::support::{Up, canonball, text, without_drivers};

#[track_caller]
fn check(command: &mut Command, cause: &str, remedy: &str) {
    let output = command.output().unwrap();
    let message = text(&output.stderr);
    assert_eq!((output.status.code(), message.lines().count()), (Some(2), 1), "{message}");
    assert!(message.contains(cause) && message.contains(remedy), "{message}");
    assert!(output.stdout.is_empty());
}

#[test]
fn routes() {
    for (route, cause, remedy) in [
        ("gcc | cpu", "gcc is not a known stage", "lower, opt, llc, llvm-spirv"),
        ("opt(-O2)", "opt is not a known executor", "one of model, cpu, vulkan, opencl, cuda"),
        ("model | opt | cpu", "model is an executor", "make it the last step"),
        ("opt@2 | model", "no opt 2 was found", "use one of 22."),
        ("lower(times-one) | model", "lower(times-one) is unknown", "mul-one, min-self"),
        ("opt | cpu@3", "cpu@3 takes no version", "write just cpu"),
        (
            "opt | spirv-opt | model",
            "reads SPIR-V, but is given LLVM IR",
            "put emit or llvm-spirv before it",
        ),
        ("llvm-spirv | vulkan", "but is given a kernel", "only emit makes a shader"),
        ("spirv-cross | vulkan", "is given GLSL", "put glslang before it"),
        ("emit | model", "does not say what to write", "emit(shader)"),
        ("vulkan@1", "no device fits vulkan@1", "is llvmpipe 22.3.6"),
        ("vulkan(gpu=0)", "vulkan(gpu=0) is unknown", "device=NAME-OR-INDEX"),
        ("link(/nowhere.bc) | model", "no file \"/nowhere.bc\"", "link(FILE)"),
        ("llvm-spirv | cpu", "reads LLVM IR, but is given SPIR-V", "put llvm-spirv(-r) before it"),
        ("llc | model", "is given machine code", "end the route with cpu"),
        ("llc(-mtriple=sparc) | cpu", "nothing here can run", "spirv64 triple"),
        ("opt(-passes=nonesuch) | model", "unknown pass name 'nonesuch'", "check its flags"),
        ("opt(-O2 | model", "unclosed parenthesis", "tool@version(flags)"),
    ] {
        check(&mut canonball(&["fuzz", "--route", route]), cause, remedy);
    }
}

#[test]
fn missing_tools() {
    check(
        without_drivers(&mut canonball(&["fuzz", "--route=opencl"])),
        "no opencl device was found",
        "pocl-opencl-icd",
    );
    check(
        without_drivers(canonball(&["fuzz"]).env("PATH", "/nowhere")),
        "no opt was found",
        "install LLVM",
    );
    check(
        canonball(&["fuzz"]).env("CANONBALL_TOOLCHAINS", "/nowhere"),
        "cannot open \"/nowhere\"",
        "should list folders",
    );
}

#[test]
fn ports_databases_and_folders() {
    let data = tempfile::tempdir().unwrap();
    let up = || {
        let mut command = Up::command(data.path());
        command.args(["--route=model", "--jobs=1"]);
        command
    };
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    check(&mut canonball(&["up", "--listen", &address]), "Address already in use", "--listen");

    // First something that never answers, then nothing at all.
    let url = format!("postgres://user:secret@{address}/name");
    check(
        up().env("DATABASE_URL", &url),
        &format!("at {address} (it did not answer)"),
        "DATABASE_URL",
    );
    drop(taken);
    check(up().env("DATABASE_URL", &url), "Connection refused", "DATABASE_URL");
    check(up().env("DATABASE_URL", "mysql://host"), "not a Postgres URL", "postgres://USER");

    check(&mut Up::command("/proc/nowhere".as_ref()), "cannot write to", "--data");
    let _running = Up::start(&mut up());
    check(&mut up(), "another `canonball up` is using", "--data");
}
