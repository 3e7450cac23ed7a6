//! `canonball matrix`: tables that are measured through the same routes and the same judgement as a campaign.
//! Each table is a file, which makes test cases, has the lab measure them on some routes, and words the cells.

mod canonicalize;
mod classify;
mod gathered;
mod lab;
mod libclc;
mod measurement;
mod minmax;
mod nvvm;
mod sign;
mod tables;

pub use lab::Matrix;
