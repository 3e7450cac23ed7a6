//! The real tools, not Canonball, say whether what Canonball writes is valid.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use canonball_formats::{
    Artifact, emit, function_name,
    llvm::{self, Form, Style},
    numbered, opencl_c, write_module,
};
use canonball_ir::InstructionSet;
use canonball_ir::{Dialect, Environment, Flags, Program};

use crate::support::{newer_tool, programs, text};

/// What `tool` prints for the artifact, which it must accept.
#[track_caller]
fn accepted(tool: impl Into<PathBuf>, flags: &[&str], artifact: &Artifact) -> String {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(format!("written.{}", artifact.format().extension()));
    fs::write(&file, artifact.bytes()).unwrap();
    let output =
        Command::new(tool.into()).args(flags).arg(file).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{:.2000}", text(&output.stderr));
    text(&output.stdout)
}

#[track_caller]
fn assert_reads_as(printed: String, programs: &[&Program]) {
    let artifact = Artifact::LlvmIr(printed);
    let module = artifact.open().unwrap();
    assert!(programs.len() > 500);
    for (index, &program) in programs.iter().enumerate() {
        let read = module
            .counterpart(&function_name(index), program)
            .map(|read| llvm::write_program(&read));
        assert_eq!(read, Ok(llvm::write_program(&program.clone().with_text(None))));
    }
}

#[test]
fn llvm_verifies_generated_programs_and_prints_them_back_the_same() {
    let kernel = Form::Kernel { names_contraction_off: true };
    for (language, form) in [
        (InstructionSet::LLVM, Form::Function),
        (InstructionSet::LLVM, kernel),
        (InstructionSet::Nvvm, Form::Function),
        (InstructionSet::Amdgcn, Form::Function),
    ] {
        let programs = programs(language, 3000);
        let programs: Vec<_> = programs.iter().filter(|program| form.expresses(program)).collect();
        let written =
            llvm::write_module(&numbered(programs.iter().copied()), Style { form, release: 22 });
        assert_reads_as(
            accepted("opt-22", &["-S", "-passes=verify"], &Artifact::LlvmIr(written)),
            &programs,
        );
    }
}

/// Debian has no release 23, whose floats and denormal modes are spelled anew.
#[test]
#[ignore = "needs clang 23; ./x test-newer"]
fn llvm_23_prints_them_back_the_same_with_newer_tools() {
    let clang = newer_tool("clang-23");
    let programs = programs(InstructionSet::LLVM, 3000);
    let programs: Vec<_> = programs.iter().collect();
    let written = llvm::write_module(
        &numbered(programs.iter().copied()),
        Style { form: Form::Function, release: 23 },
    );
    let flags = ["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-"];
    assert_reads_as(accepted(clang, &flags, &Artifact::LlvmIr(written)), &programs);
}

/// Those that are generated in the dialect, and those that `emit` makes of LLVM IR.
fn written_in(dialect: Dialect) -> Vec<Program> {
    let emitted = programs(InstructionSet::LLVM, 1000)
        .into_iter()
        .filter_map(|program| emit(&program, dialect, Environment::plain(dialect)));
    programs(InstructionSet::Plain(dialect), 1500).into_iter().chain(emitted).collect()
}

#[test]
fn clang_accepts_opencl_c() {
    let mut programs = written_in(Dialect::Kernel);
    programs.retain(opencl_c::expresses);
    assert!(programs.len() > 1500);
    let module = Artifact::OpenclC(opencl_c::write_module(&numbered(&programs)));
    accepted(
        "clang-22",
        &["-cl-std=CL1.2", "--target=spir64", "-fsyntax-only", "-Werror", "-Wno-unused-value"],
        &module,
    );
}

/// The validator accepts the shaders or kernels, and their listing assembles to the same programs.
fn assert_valid_and_listed(
    folder: &Path,
    environment: &str,
    programs: &[&Program],
    dialect: Dialect,
) {
    let module = write_module(&numbered(programs.iter().copied()), dialect, Style::STORED);
    accepted(folder.join("spirv-val"), &["--target-env", environment], &module);

    let scratch = tempfile::tempdir().unwrap();
    let [listing, binary] = ["listed.spvasm", "listed.spv"].map(|name| scratch.path().join(name));
    fs::write(&listing, module.listing().unwrap()).unwrap();
    let assembled =
        Command::new(folder.join("spirv-as")).arg(listing).arg("-o").arg(&binary).output().unwrap();
    assert!(assembled.status.success(), "{}", text(&assembled.stderr));
    let again = Artifact::Spirv(fs::read(binary).unwrap());
    let [before, after] = [&module, &again].map(|artifact| artifact.open().unwrap());
    for name in (0..programs.len()).map(function_name) {
        assert_eq!(after.program(&name).unwrap(), before.program(&name).unwrap());
    }
}

fn uses_float_controls2(program: &Program) -> bool {
    program.environment().has_default_flags() || program.carries(Flags::EXPLICIT)
}

#[test]
fn spirv_val_accepts_kernels_and_shaders() {
    for (dialect, environment) in [(Dialect::Kernel, "spv1.4"), (Dialect::Shader, "vulkan1.2")] {
        let programs = written_in(dialect);
        let programs: Vec<_> =
            programs.iter().filter(|program| !uses_float_controls2(program)).collect();
        assert!(programs.len() > 500);
        assert_valid_and_listed(Path::new("/usr/bin"), environment, &programs, dialect);
    }
}

/// Debian's SPIRV-Tools is older than the extension.
#[test]
#[ignore = "needs a newer spirv-val; ./x test-newer"]
fn spirv_val_accepts_float_controls2_with_newer_tools() {
    let validator = newer_tool("spirv-val");
    let programs = programs(InstructionSet::Plain(Dialect::Shader), 1500);
    assert!(programs.iter().filter(|program| uses_float_controls2(program)).count() > 200);
    let (folder, programs): (_, Vec<_>) = (validator.parent().unwrap(), programs.iter().collect());
    assert_valid_and_listed(folder, "vulkan1.2", &programs, Dialect::Shader);
}

#[test]
#[ignore = "needs ptxas; ./x test-newer"]
fn ptxas_accepts_ptx_with_newer_tools() {
    let ptxas = newer_tool("ptxas");
    let programs = written_in(Dialect::Ptx);
    assert!(programs.len() > 500);
    accepted(
        ptxas,
        &["-O0", "-arch=sm_80"],
        &write_module(&numbered(&programs), Dialect::Ptx, Style::STORED),
    );
}
