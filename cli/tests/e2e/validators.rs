//! LLVM, not Canonball, says whether what Canonball writes is valid and means what it should.

use std::{fs, process::Command};

use arbitrary::Unstructured;
use canonball_formats::{
    Artifact,
    llvm::{Form, write_module},
};
use canonball_fuzzer::generate;

use crate::support::text;

#[test]
fn llvm_verifies_generated_programs_and_prints_them_back_the_same() {
    let mut random = fastrand::Rng::with_seed(22);
    let program = |_| {
        let bytes: Vec<u8> = (0..600).map(|_| random.u8(..)).collect();
        let u = &mut Unstructured::new(&bytes);
        generate(&u.arbitrary().unwrap(), u).unwrap()
    };
    let programs: Vec<_> = (0..4000).map(program).collect();
    let file = tempfile::NamedTempFile::new().unwrap();

    for form in [Form::Function, Form::Kernel { names_contraction_off: true }] {
        let programs: Vec<_> = programs.iter().filter(|program| form.expresses(program)).collect();
        fs::write(&file, write_module(programs.iter().copied().enumerate(), form)).unwrap();
        let output = Command::new("opt-22")
            .args(["-S", "-passes=verify"])
            .arg(file.path())
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", text(&output.stderr));

        let printed = Artifact::LlvmIr(text(&output.stdout));
        let module = printed.open();
        assert!(programs.len() > 1000);
        for (index, &program) in programs.iter().enumerate() {
            assert_eq!(module.program(index).as_ref(), Ok(program));
        }
    }
}
