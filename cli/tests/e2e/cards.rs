//! A machine with several cards, as the stand-ins in `tests/two_cards` and `tests/cuda_model` play it.

use std::{env::consts::ARCH, fs, process::Command};

use itertools::Itertools;

use crate::{
    cuda::Prefix,
    support::{ROOT, canonball, fuzz, json_lines, starting_with, string, text},
};

const RADEONS: [&str; 3] =
    ["1002", "AMD Radeon Graphics (RADV GFX1201)", "AMD Radeon Graphics (RADV RAPHAEL_MENDOCINO)"];
const NVIDIAS: [&str; 3] = ["10de", "NVIDIA A100", "NVIDIA A10"];

/// CUDA has NVIDIA's two cards, and Vulkan those of a vendor.
struct Machine(Prefix, [&'static str; 3]);

impl Machine {
    fn with(cards: [&'static str; 3]) -> Self {
        let prefix = Prefix::new();
        let mut compile = Command::new("cc");
        compile.args([
            "-Wall",
            "-Werror",
            "-shared",
            "-fPIC",
            &format!("{ROOT}/cli/tests/two_cards/loader.c"),
        ]);
        compile.arg(format!("-DREAL_LOADER=\"/usr/lib/{ARCH}-linux-gnu/libvulkan.so.1\""));
        assert!(
            compile
                .arg("-o")
                .arg(prefix.0.path().join("lib/libvulkan.so.1"))
                .status()
                .unwrap()
                .success()
        );
        Self(prefix, cards)
    }

    fn on<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        let folder = self.0.0.path();
        command
            .envs(["CARD_VENDOR", "CARD_0", "CARD_1"].into_iter().zip(self.1))
            .env("CARD_LOG", folder.join("opened"))
            .env("LD_LIBRARY_PATH", folder.join("lib"))
            .env("VK_ICD_FILENAMES", format!("/usr/share/vulkan/icd.d/lvp_icd.{ARCH}.json"))
            .env("OCL_ICD_VENDORS", "/nowhere")
            .env("CUDA_MODEL_CARDS", "NVIDIA A100:80,NVIDIA A10:86")
    }

    /// The last step of each route that `check` makes of the `route`.
    fn devices(&self, route: &str, variables: &[(&str, &str)]) -> Vec<String> {
        let file = format!("{ROOT}/cli/tests/fixtures/side-by-side.ll");
        let mut check = canonball(&["check", &file, "--input=1.0", "--route", route]);
        let (lines, _) = json_lines(self.on(&mut check).envs(variables.iter().copied()));
        lines.iter().map(|line| string(&line["route"]).replace("emit | ", "")).collect()
    }

    /// Through Vulkan, since this was last asked.
    fn opened(&self) -> String {
        let log = self.0.0.path().join("opened");
        let cards = fs::read_to_string(&log).unwrap().lines().sorted().dedup().join(",");
        fs::remove_file(log).unwrap();
        cards
    }
}

#[test]
fn like_named_cards_are_two_kinds_also_with_radvs_other_compiler() {
    let machine = Machine::with(RADEONS);
    let kinds = [RADEONS[1], RADEONS[2]].map(|name| format!("vulkan@25.0.7('device={name}')"));
    assert_eq!((machine.devices("vulkan", &[]), machine.opened()), (kinds.to_vec(), "0,1".into()));
    assert_eq!(
        (machine.devices(&kinds[1], &[]), machine.opened()),
        (kinds[1..].to_vec(), "1".into())
    );
    assert_eq!(
        (machine.devices("vulkan(device=1 env:RADV_DEBUG=llvm)", &[]), machine.opened()),
        (vec![kinds[1].replace("')", "' env:RADV_DEBUG=llvm)")], "1".into())
    );
}

#[test]
fn an_a100_is_no_a10() {
    let machine = Machine::with(NVIDIAS);
    assert_eq!(
        machine.devices("cuda(device=a10)", &[]),
        ["cuda@550.54.15('device=NVIDIA A10 [sm_86]')"]
    );
    let mut command = fuzz("cuda(device=A10)", 1);
    let output = machine.on(&mut command).env("CUDA_VISIBLE_DEVICES", "0").output().unwrap();
    assert!(text(&output.stderr).contains("no device fits"), "{}", text(&output.stderr));
}

#[test]
fn a_fault_of_the_second_card_is_confirmed_on_it() {
    for cards in ["NVIDIA A100:80,NVIDIA A10:86", "NVIDIA A10:86,NVIDIA A10:86"] {
        let (prefix, mut command) = (Prefix::new(), fuzz("cuda(device=1)", 1));
        command.envs([
            ("CUDA_MODEL_CARDS", cards),
            ("CUDA_MODEL_FAULT", "wrong"),
            ("CUDA_MODEL_FAULTY", "1"),
        ]);
        let campaign = prefix.run(command.arg(starting_with("mul.ptx")));
        let finding = campaign.findings.first().unwrap_or_else(|| panic!("{}", campaign.summary));
        assert_eq!(finding["blame"], "cuda@550.54.15('device=NVIDIA A10 [sm_86]')");
    }
}

#[test]
fn threads_and_routes_share_a_card_that_admits_one_process() {
    let prefix = Prefix::new();
    let mut command =
        canonball(&["fuzz", "--json", "--jobs=3", "--programs=1500", "--route=cuda(device=0)"]);
    command.arg("--route=emit | cuda(device=0 env:CUDA_MODEL_FAULT=none)");
    let campaign = prefix.run(command.env("CUDA_MODEL_EXCLUSIVE", prefix.0.path()));
    assert_eq!((campaign.status, campaign.permitted()), (Some(0), 1500), "{}", campaign.summary);
    assert!(prefix.0.path().join("0.lock").exists());
}

#[test]
fn vulkan_keeps_to_the_cards_that_a_scheduler_has_allotted() {
    let machine = Machine::with(NVIDIAS);
    let devices = machine.devices("vulkan", &[("CUDA_VISIBLE_DEVICES", "1")]);
    assert_eq!(
        (devices, machine.opened()),
        (vec!["vulkan@25.0.7('device=NVIDIA A10 [10de:0001]')".into()], "1".into())
    );

    // No driver here obeys AMD's variable, so either card may be another user's.
    let (machine, mut command) = (Machine::with(RADEONS), fuzz("vulkan", 1));
    let output = machine.on(&mut command).env("ROCR_VISIBLE_DEVICES", "1").output().unwrap();
    assert!(
        text(&output.stderr).contains("no vulkan device is allotted"),
        "{}",
        text(&output.stderr)
    );
}

#[test]
fn a_worker_that_requires_a_gpu_says_why_it_has_none() {
    let prefix = Prefix::new();
    let worker = |gpu: &str, fault: &str| {
        let mut command = canonball(&[
            "worker",
            "--server=http://127.0.0.1:1",
            "--require-gpu=cuda",
            "--require-gpu",
            gpu,
        ]);
        command
            .arg("--spool")
            .arg(prefix.0.path().join("spool"))
            .env("CANONBALL_TOOLCHAINS", prefix.0.path());
        command.env("VK_ICD_FILENAMES", format!("/usr/share/vulkan/icd.d/lvp_icd.{ARCH}.json"));
        let output = command
            .envs([
                ("CANONBALL_TOKEN", "none"),
                ("CUDA_MODEL_FAULT", fault),
                ("OCL_ICD_VENDORS", "/nowhere"),
            ])
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(2));
        text(&output.stderr).lines().last().unwrap().to_owned()
    };
    assert!(
        worker("Vulkan", "none").ends_with("none that works: vulkan on llvmpipe@22.3.6 is no GPU")
    );
    assert!(worker("any", "wrong").contains("is set aside: arithmetic on half gives"));
}
