//! The routes that run when none is named.

use anyhow::Result;
use canonball_findings::Route;
use strum::VariantArray;

use crate::{Pipeline, Settings, Toolchains, stage::Lowering};

/// Every tool that some stage or executor runs.
pub const TOOLS: [&str; 12] = [
    "opt",
    "llc",
    "llvm-spirv",
    "llvm-as",
    "llvm-dis",
    "spirv-opt",
    "spirv-as",
    "cc",
    "ld.lld",
    "qemu-aarch64",
    "qemu-arm",
    "qemu-riscv64",
];

const TO_SPIRV: &str = "llc(-O0 -mtriple=spirv64-unknown-unknown)";

/// Each default route, with its pipeline or with what it lacks on this machine.
pub fn default_routes(
    toolchains: &Toolchains,
    settings: &Settings,
) -> Vec<(Route, Result<Pipeline>)> {
    let round_trips = Lowering::VARIANTS.iter().map(|lowering| {
        format!("lower({lowering}) | {TO_SPIRV} | llvm-spirv(-r) | opt(-passes=instsimplify) | cpu")
    });
    let others = [
        "opt(-O2) | model".to_owned(),
        "llc(-O2) | cpu".to_owned(),
        format!("{TO_SPIRV} | model"),
        "llvm-spirv | model".to_owned(),
        "llvm-spirv | llvm-spirv(-r) | cpu".to_owned(),
    ];
    let routes = ["opt(-passes=instcombine) | model".to_owned()]
        .into_iter()
        .chain(round_trips)
        .chain(others);
    let plan = |text: String| {
        let route = text.parse().expect("the default routes are well formed");
        let pipeline = Pipeline::new(&route, toolchains, settings);
        (route, pipeline)
    };
    routes.map(plan).collect()
}
