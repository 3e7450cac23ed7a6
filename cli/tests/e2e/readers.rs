//! The readers on mangled files. A mutant that gets a new answer is mutated further.
//! `CANONBALL_FUZZ_SECONDS` makes each run that long; `./x fuzz-readers` gives it ten minutes.

use std::{
    collections::HashSet,
    fs,
    panic::catch_unwind,
    path::Path,
    process::Command,
    time::{Duration, Instant},
};

use canonball_amdgpu::{Generation, Launch, Listing};
use canonball_formats::{Artifact, Document, Format, llvm, numbered, write_module};
use canonball_inputs::inputs_for;
use canonball_ir::Dialect;
use canonball_ir::InstructionSet;
use canonball_oracle::{Choices, Contract, Inputs, Permitted, execute};
use fastrand::Rng;
use itertools::Itertools;

use crate::support::{announce, programs, text};

const MUTANTS: usize = 6000;
const MAX_CORPUS: usize = 20_000;
const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");

fn printed(tool: &str, flags: &[&str], input: &Path) -> Option<Vec<u8>> {
    let output = Command::new(tool).args(flags).arg(input).args(["-o", "-"]).output().unwrap();
    output.status.success().then_some(output.stdout)
}

fn cases(extension: &str) -> Vec<std::path::PathBuf> {
    let paths =
        fs::read_dir(Path::new(TESTS).join("cases")).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> =
        paths.filter(|path| path.extension() == Some(extension.as_ref())).collect();
    paths.sort();
    paths
}

fn written(language: InstructionSet) -> Vec<Vec<u8>> {
    programs(language, 200)
        .iter()
        .map(|program| {
            write_module(&numbered([program]), language.dialect(), llvm::Style::STORED)
                .bytes()
                .to_vec()
        })
        .collect()
}

/// Each function of the C fixture at `-O0` with those that it calls, as `emit` turns that into a file.
fn from_c(emit: impl Fn(Vec<u8>) -> Option<Vec<u8>>) -> Vec<Vec<u8>> {
    let flags = ["-S", "-emit-llvm", "-O0", "-fno-math-errno"];
    let module = Artifact::new(
        Format::LlvmIr,
        printed("clang-22", &flags, &Path::new(TESTS).join("fixtures/c/ordinary.c")).unwrap(),
    );
    let module = module.open().unwrap();
    let excerpt = |(name, _)| {
        String::from_utf8_lossy(module.excerpt(&[name]).bytes()).replace("\n\n", "").into_bytes()
    };
    module.functions().into_iter().map(excerpt).filter_map(emit).collect()
}

/// Words of SPIR-V; tokens or lines of text.
fn pieces<'b>(bytes: &'b [u8], format: Format, random: &mut Rng) -> Vec<&'b [u8]> {
    match (format, random.u8(..4)) {
        (Format::Spirv, _) => bytes.chunks(4).collect(),
        (_, 0) => bytes.split_inclusive(|&byte| byte == b'\n').collect(),
        _ => {
            bytes.chunk_by(|a, b| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric()).collect()
        }
    }
}

fn mutated(corpus: &[Vec<u8>], format: Format, random: &mut Rng) -> Vec<u8> {
    const NUMBERS: [u64; 12] = [0, 1, 2, 3, 16, 17, 64, 65, 255, 65_536, u32::MAX as u64, u64::MAX];
    let mut bytes = corpus[random.usize(..corpus.len())].clone();
    for _ in 0..random.u8(1..4) {
        let other = &corpus[random.usize(..corpus.len())];
        let (mut own, foreign) =
            (pieces(&bytes, format, &mut random.clone()), pieces(other, format, random));
        if own.is_empty() || foreign.is_empty() {
            break;
        }
        let (at, number) = (random.usize(..own.len()), NUMBERS[random.usize(..NUMBERS.len())]);
        let number = if format == Format::Spirv {
            (number as u32).to_le_bytes().to_vec()
        } else {
            number.to_string().into_bytes()
        };
        let mut flipped = own[at].to_vec();
        flipped[0] ^= 1 << random.u8(..8);
        let alike = |pool: &[&'_ [u8]], random: &mut Rng| {
            let similar = (0..8)
                .map(|_| random.usize(..pool.len()))
                .find(|&n| pool[n][0].is_ascii_alphabetic() == own[at][0].is_ascii_alphabetic());
            similar.unwrap_or(0)
        };
        match random.u8(..16) {
            0 => own.truncate(at),
            1 => drop(own.remove(at)),
            2 => own.insert(at, foreign[random.usize(..foreign.len())]),
            3..6 => own[at] = &number,
            6..8 => own[at] = &flipped,
            8..12 => own[at] = own[alike(&own, random)],
            _ => own[at] = foreign[alike(&foreign, random)],
        }
        bytes = own.concat();
    }
    bytes
}

/// Reads every function, and has both tiers of the oracle evaluate those that can be read.
fn answers(artifact: Artifact) -> Vec<String> {
    let document = Document::new(artifact, Some(String::new()));
    let gist = |error: canonball_formats::Unreadable| {
        error.at.map(|at| (document.position(at), document.line(at)));
        error
            .construct
            .split(['`', '@'])
            .next()
            .unwrap()
            .chars()
            .filter(|c| !c.is_ascii_digit())
            .take(32)
            .collect()
    };
    let module = match document.open() {
        Ok(module) => module,
        Err(error) => return vec![gist(error)],
    };
    let answer = |(name, _)| {
        module.excerpt(&[name]);
        let program = module.program(name).map_err(gist)?;
        let (contract, inputs) = (Contract::of(module.dialect()), inputs_for(&program, 24, 0));
        let (result, row) =
            (execute(&program, contract, Choices::STRICT[1], &inputs).result(), inputs.rows() - 1);
        let ruling =
            Permitted::of(&program, contract, &inputs.row(row)).judge(&result.outcome(row));
        assert!(
            !ruling.is_forbidden(),
            "the tiers disagree on {:?}\n{}",
            inputs.row(row),
            llvm::write_program(&program)
        );
        let last = program
            .insts()
            .last()
            .map(|(id, inst)| (inst.op.name(), inst.flags, program.type_of(id)));
        Ok(format!("{last:?}"))
    };
    module
        .functions()
        .into_iter()
        .map(answer)
        .map(|answer| answer.unwrap_or_else(|gist: String| gist))
        .collect()
}

/// Runs AMD assembly, as if it took three floats.
fn runs(artifact: Artifact) -> Vec<String> {
    let program = "define float @f0(float %x, float %y, float %z) { ret float %x }";
    let (program, text) = (llvm::read_program(program).unwrap(), text(artifact.bytes()));
    let inputs = Inputs::single(&inputs_for(&program, 24, 0).row(7));
    let run = |launch: Launch| match launch.likeliest(&inputs) {
        Ok(_) => format!("{:?}", launch.results(&inputs, 0).map(|all| all.len())),
        Err(unmodelled) => unmodelled.to_string(),
    };
    match Listing::read(&text).launches("f0", 0, &program) {
        Ok(launches) => launches.into_iter().map(run).collect(),
        Err(unmodelled) => vec![unmodelled.to_string().chars().take(20).collect()],
    }
}

fn survives(format: Format, mut corpus: Vec<Vec<u8>>) {
    let answers = if format == Format::Amdgpu { runs } else { answers };
    let time = std::env::var("CANONBALL_FUZZ_SECONDS")
        .ok()
        .map(|seconds| Duration::from_secs(seconds.parse().unwrap()));
    let (started, mut random) =
        (Instant::now(), Rng::with_seed(if time.is_some() { fastrand::u64(..) } else { 3 }));
    let (mut seen, mut mutants) = (HashSet::new(), 0);
    while time.map_or(mutants < MUTANTS, |time| started.elapsed() < time) {
        let bytes = mutated(&corpus, format, &mut random);
        let answers = catch_unwind(|| answers(Artifact::new(format, bytes.clone())))
            .unwrap_or_else(|_| {
                let kept = Path::new(env!("CARGO_TARGET_TMPDIR"))
                    .join(format!("mutant.{}", format.extension()));
                fs::write(&kept, &bytes).unwrap();
                panic!("the reader does not survive {kept:?}");
            });
        if answers.into_iter().filter(|answer| seen.insert(answer.clone())).count() > 0
            && corpus.len() < MAX_CORPUS
        {
            corpus.push(bytes);
        }
        mutants += 1;
    }
    assert!(seen.len() > 50, "the mutants got only {} answers", seen.len());
    announce(&format!("{format}: {mutants} mutants, {} kinds of answer", seen.len()));
}

#[test]
fn the_llvm_reader_survives() {
    let cases = cases("ll").into_iter().map(|path| fs::read(path).unwrap()).collect();
    survives(
        Format::LlvmIr,
        [
            cases,
            from_c(Some),
            written(InstructionSet::LLVM),
            written(InstructionSet::Nvvm),
            written(InstructionSet::Amdgcn),
        ]
        .concat(),
    );
}

#[test]
fn the_spirv_reader_survives() {
    let cases = cases("spvasm").iter().filter_map(|path| printed("spirv-as", &[], path)).collect();
    let [kernels, shaders] =
        [Dialect::Kernel, Dialect::Shader].map(|dialect| written(InstructionSet::Plain(dialect)));
    survives(
        Format::Spirv,
        [
            cases,
            from_c(compiled(&["-O0", "-mtriple=spirv64-unknown-unknown", "-filetype=obj"])),
            kernels,
            shaders,
        ]
        .concat(),
    );
}

#[test]
fn the_ptx_reader_survives() {
    let compile = compiled(&["-mtriple=nvptx64-nvidia-cuda", "-mcpu=sm_80"]);
    let by_llc = written(InstructionSet::LLVM).into_iter().take(40).filter_map(&compile).collect();
    survives(
        Format::Ptx,
        [by_llc, from_c(compile), written(InstructionSet::Plain(Dialect::Ptx))].concat(),
    );
}

#[test]
fn the_model_of_amds_gpus_survives() {
    let shader = ";; NIR for navi31, with uniform inputs\n\n;; Assembly\nBB0:\n\
                  \tbuffer_load_b32 v1, v0, s[4:7], 0 offen offset:8 ; e0500008 80410100\n\
                  \tv_fma_mix_f32 v1, v1, 0, v1 op_sel_hi:[1,0,0] ; cc200001 0c05ff01 80000000\n\
                  \t(then repeated 2 times)\n\tv_mov_b16 v1, v129 ; 7e023981\n\ts_endpgm ; bfb00000\n";
    let mut corpus = vec![shader.as_bytes().to_vec(); 10];
    let programs = programs(InstructionSet::Amdgcn, 60);
    for processor in ["gfx900", "gfx1100", "gfx1200"] {
        let chip = Generation::of(processor).unwrap();
        let fitting = programs.iter().filter(|program| chip.lack_for(program).is_none());
        let module = write_module(&numbered(fitting), Dialect::Llvm, llvm::Style::STORED);
        let flags = ["-mtriple=amdgcn-amd-amdhsa", &format!("-mcpu={processor}"), "-asm-verbose=0"];
        let listing = text(&compiled(&flags)(module.bytes().to_vec()).unwrap());
        corpus.extend(listing.split(",@function\n").skip(1).map(|rest| {
            let body = rest.lines().take_while(|line| !line.starts_with(".Lfunc_end")).join("\n");
            format!(".amdgcn_target {processor}\n\t.type\tf0,@function\n{body}\n.Lfunc_end")
                .into_bytes()
        }));
    }
    survives(Format::Amdgpu, corpus);
}

fn compiled(flags: &[&str]) -> impl Fn(Vec<u8>) -> Option<Vec<u8>> {
    move |text| {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, text).unwrap();
        printed("llc-22", flags, file.path())
    }
}
