//! Stages: one tool each, from artifact to artifact. A stage's file only *plans* it, by turning a
//! step of a route into commands. Adding one is a row of `Tool`, a file, and an arm in `dispatch.rs`.

mod custom;
mod dispatch;
mod emit;
mod glslang;
mod link;
mod llc;
mod llvm_spirv;
mod lower;
mod naga;
mod opt;
mod planned;
mod ptxas;
pub(crate) mod radv;
mod slot;
mod spirv_cross;
mod spirv_opt;

pub(crate) use dispatch::plan;
pub(crate) use llc::plan_native_compiler;
pub(crate) use planned::{BuiltIn, Stage, Work};
pub(crate) use slot::Slot;
pub use slot::dialect_read_by;
