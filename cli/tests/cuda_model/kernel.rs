//! Interprets a kernel's plumbing from its text, and has the PTX model evaluate each function that it
//! calls. It knows nothing of how Canonball lays out its buffers.

use std::{collections::HashMap, ffi::c_int};

use canonball_formats::{Artifact, Module};
use canonball_ir::{Builder, Dialect, Environment, Type};
use canonball_oracle::{Choices, Column, Contract, Inputs, execute};

use crate::{Fault, ILLEGAL_ADDRESS, LAUNCH_FAILED, MEMORY, has};

pub(crate) struct Launch<'a> {
    pub(crate) module: &'a str,
    /// Where the kernel is in that.
    pub(crate) start: usize,
    pub(crate) blocks: u64,
    pub(crate) threads: u64,
    pub(crate) parameter: u64,
    pub(crate) is_wrong: bool,
}

/// What has been stored in a parameter: the width of its lanes, and each lane for each active thread.
type Parameter = (u8, Vec<Vec<u64>>);

impl Launch<'_> {
    pub(crate) fn run(&self, memory: &mut [u8]) -> Result<(), c_int> {
        let artifact = Artifact::Ptx(self.module.to_owned());
        let module = artifact.open().map_err(|_| LAUNCH_FAILED)?;
        let words = |line| {
            str::split(line, [' ', '\t', ',', ';', '(', ')', '[', ']', '+'])
                .filter(|word| !word.is_empty())
                .collect()
        };
        let lines: Vec<Vec<&str>> = self.module[self.start..].lines().skip(1).map(words).collect();
        let all = || 0..self.blocks * self.threads;
        let mut registers: HashMap<&str, Vec<u64>> = HashMap::from([
            ("%ctaid.x", all().map(|thread| thread / self.threads).collect()),
            ("%tid.x", all().map(|thread| thread % self.threads).collect()),
            ("%ntid.x", all().map(|_| self.threads).collect()),
            ("cells", all().map(|_| self.parameter).collect()),
        ]);
        let mut parameters: HashMap<&str, Parameter> = HashMap::new();
        // Threads that have parted go on apart, each group from its own line.
        let mut groups = vec![(0, (0..all().end as usize).collect::<Vec<_>>())];
        while let Some((at, active)) = groups.pop() {
            let read = |operand: &str| match operand.parse() {
                Ok(number) => vec![number; active.len()],
                Err(_) => registers
                    .get(operand)
                    .map(|register| active.iter().map(|&thread| register[thread]).collect())
                    .unwrap_or_default(),
            };
            let places = |base, offset: &str, size: usize| {
                let offset: u64 = offset.parse().unwrap();
                let place = |base: u64| {
                    (base + offset)
                        .checked_sub(MEMORY)
                        .map(|at| at as usize)
                        .filter(|at| at + size <= memory.len() && at % size == 0)
                };
                read(base).into_iter().map(place).collect::<Option<Vec<_>>>().ok_or(ILLEGAL_ADDRESS)
            };
            let width =
                |opcode: &str| opcode.rsplit(['b', 'u']).next().unwrap().parse::<u8>().unwrap();
            let written = match lines[at][..] {
                ["ret"] => continue,
                ["mov.u32" | "ld.param.u64" | "cvta.to.global.u64", to, from] => {
                    Some((to, read(from)))
                }
                ["mad.lo.u32" | "mad.wide.u32", to, a, b, c] => Some((
                    to,
                    itertools::izip!(read(a), read(b), read(c))
                        .map(|(a, b, c)| a * b + c)
                        .collect(),
                )),
                ["setp.ne.u32", to, a, b] => Some((
                    to,
                    read(a).into_iter().zip(read(b)).map(|(a, b)| u64::from(a != b)).collect(),
                )),
                [guard, "bra", label] => {
                    let target = at
                        + lines[at..]
                            .iter()
                            .position(|line| {
                                line.first().and_then(|word| word.strip_suffix(':')) == Some(label)
                            })
                            .unwrap();
                    let is_taken = &registers[&guard[1..]];
                    let (taken, rest): (Vec<_>, Vec<_>) =
                        active.iter().partition(|&&thread| is_taken[thread] != 0);
                    groups.extend(
                        [(target, taken), (at + 1, rest)]
                            .into_iter()
                            .filter(|group| !group.1.is_empty()),
                    );
                    continue;
                }
                [opcode @ ("ld.global.u32" | "ld.global.b64"), to, base, offset] => {
                    let size = usize::from(width(opcode) / 8);
                    let load = |at: usize| {
                        memory[at..at + size]
                            .iter()
                            .rev()
                            .fold(0, |bits, &byte| bits << 8 | u64::from(byte))
                    };
                    Some((to, places(base, offset, size)?.into_iter().map(load).collect()))
                }
                ["st.global.b64", base, offset, from] => {
                    let stores: Vec<_> =
                        places(base, offset, 8)?.into_iter().zip(read(from)).collect();
                    stores.into_iter().for_each(|(at, bits)| {
                        memory[at..at + 8].copy_from_slice(&bits.to_le_bytes())
                    });
                    None
                }
                [opcode, name, offset, from] if opcode.starts_with("st.param.") => {
                    let (width, lanes) =
                        parameters.entry(name).or_insert((width(opcode), Vec::new()));
                    assert_eq!(offset.parse(), Ok(lanes.len() * usize::from(*width / 8)));
                    lanes.push(
                        read(from)
                            .into_iter()
                            .map(|bits| bits & Type::int(*width).scalar.mask())
                            .collect(),
                    );
                    None
                }
                ["call", result, function, ref arguments @ ..] => {
                    let body = self
                        .module
                        .split(".func")
                        .find(|text| text.contains(&format!(" {function}(")))
                        .unwrap();
                    let body = body.split(".entry").next().unwrap();
                    if has(Fault::Unwritten) && body.contains("rcp.") {
                        continue;
                    }
                    let loads = lines[at..]
                        .iter()
                        .take_while(|line| line[..] != ["}"])
                        .filter(|line| line[0].starts_with("ld.param."));
                    let widths: Vec<_> = loads.map(|line| width(line[0])).collect();
                    let arguments: Vec<_> =
                        arguments.iter().map(|name| parameters.remove(name).unwrap()).collect();
                    let mut lanes = call(
                        &module,
                        function,
                        arguments,
                        Type::int(widths[0]).with_lanes(widths.len() as u8),
                        active.len(),
                    )?;
                    if self.is_wrong && body.contains("mul.r") {
                        lanes[0].iter_mut().for_each(|bits| *bits ^= 1 << (widths[0] - 1));
                    }
                    if has(Fault::Infinity) && widths[0] == 32 {
                        lanes[0]
                            .iter_mut()
                            .filter(|bits| **bits == 0x7f80_0000)
                            .for_each(|bits| *bits |= 1 << 31);
                    }
                    parameters.insert(result, (widths[0], lanes));
                    None
                }
                [opcode, to, name, offset] if opcode.starts_with("ld.param.") => Some((
                    to,
                    parameters[name].1
                        [offset.parse::<usize>().unwrap() / usize::from(width(opcode) / 8)]
                    .clone(),
                )),
                [] | ["{" | "}" | ".reg" | ".param", ..] => None,
                [label] if label.ends_with(':') => None,
                ref other => panic!("the model cannot run {other:?}"),
            };
            if let Some((to, values)) = written {
                let register = registers.entry(to).or_insert_with(|| vec![0; all().end as usize]);
                assert_eq!(values.len(), active.len());
                active.iter().zip(values).for_each(|(&thread, value)| register[thread] = value);
            }
            groups.push((at + 1, active));
        }
        Ok(())
    }
}

/// To the function, its arguments and its result are only so many bits.
fn call(
    module: &Module,
    function: &str,
    arguments: Vec<Parameter>,
    result: Type,
    threads: usize,
) -> Result<Vec<Vec<u64>>, c_int> {
    let mut signature = Builder::new(Environment::IEEE);
    let column = |(width, lanes): Parameter| {
        let ty = Type::int(width).with_lanes(lanes.len() as u8);
        signature.param(ty);
        Column::new(ty, lanes.concat())
    };
    let inputs = Inputs::new(arguments.into_iter().map(column).collect());
    let zero = signature.splat(result, 0);
    let program = module
        .counterpart(function, &signature.returning(zero).unwrap())
        .map_err(|_| LAUNCH_FAILED)?;
    let results =
        execute(&program, Contract::of(Dialect::Ptx), Choices::REFERENCE, &inputs).result();
    let lane = |lane| {
        (0..threads).flat_map(|thread| results.row_bits(thread % inputs.rows()).nth(lane)).collect()
    };
    Ok((0..result.lane_count()).map(lane).collect())
}
