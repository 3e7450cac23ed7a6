//! The routes that run when none is named.

use anyhow::Result;
use canonball_route::{Lowering, Route};
use rayon::prelude::*;
use strum::VariantArray;

use crate::{Config, Pipeline, Toolchains};

const TO_SPIRV: &str = "llc(-O0 -mtriple=spirv64-unknown-unknown)";
const TO_PTX: &str = "llc(-O2 -mtriple=nvptx64-nvidia-cuda)";

pub fn built_in_routes() -> impl Iterator<Item = String> {
    let round_trips = Lowering::VARIANTS.iter().map(|lowering| {
        format!("lower({lowering}) | {TO_SPIRV} | llvm-spirv(-r) | opt(-passes=instsimplify) | cpu")
    });
    let others = [
        "opt(mix) | model",
        "opt(-passes=instcombine -mtriple=nvptx64-nvidia-cuda) | model",
        "opt(-O2 -force-vector-width=4) | model",
        "llc(mix) | cpu",
        &format!("{TO_SPIRV} | model"),
        &format!("{TO_PTX} | model"),
        "opt(-passes=instcombine -mtriple=amdgcn-amd-amdhsa) | model",
        "llc(mix -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a) | model",
        "llc(mix -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200) | model",
        "llc(-global-isel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030) | model",
        "radv(polaris10) | model",
        "radv(navi21) | model",
        "opt(-O2) | emit | radv(navi31) | model",
        "llvm-spirv | model",
        "llvm-spirv | llvm-spirv(-r) | cpu",
        "spirv-opt(mix) | model",
        "vulkan",
        "spirv-cross | glslang | vulkan",
        "spirv-cross(--es --version 310) | glslang | vulkan",
        "naga | vulkan",
        "opt(-O2) | emit | spirv-opt(-O) | vulkan",
        "opencl",
        "llvm-spirv | opencl",
        "cuda",
        "emit | cuda",
        &format!("{TO_PTX} | cuda"),
    ]
    .map(str::to_owned);
    let cubins = (0..=3).map(|level| format!("ptxas(-O{level}) | cuda"));
    ["opt(-passes=instcombine) | model".to_owned()]
        .into_iter()
        .chain(round_trips)
        .chain(others)
        .chain(cubins)
}

/// The built-in routes, then each that `canonball.toml` names.
pub fn usual_routes(config: &Config) -> Vec<Route> {
    let built_in =
        built_in_routes().map(|text| text.parse().expect("the default routes are well formed"));
    built_in.chain(config.routes().cloned()).collect()
}

/// Each of those on each of its devices, with its pipeline or with what it lacks on this machine.
pub fn default_routes(toolchains: &Toolchains) -> Vec<(Route, Result<Pipeline>)> {
    let routes = usual_routes(&toolchains.settings.config);
    let plan = |route: Route| {
        Pipeline::all(&route, toolchains).into_iter().map(move |pipeline| (route.clone(), pipeline))
    };
    routes.into_par_iter().flat_map_iter(plan).collect()
}
