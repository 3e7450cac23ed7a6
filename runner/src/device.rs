//! Devices, as the worker knows them: what each declares, and so which programs it may be given.

use std::ffi::OsString;

use canonball_ir::{Controls, Denormals, Dialect, Environment, Float, Program, Rounding, Scalar};
use canonball_oracle::{Contract, Declared};
use canonball_route::{Api, Release};

use crate::driver::Description;

#[derive(Clone, Debug)]
pub struct Device {
    pub api: Api,
    /// Among all devices of its API on this machine.
    pub index: usize,
    /// The driver's.
    pub version: String,
    pub description: Description,
    /// Among those that a process sees with this environment.
    pub(crate) ordinal: usize,
    pub(crate) environment: Vec<(OsString, OsString)>,
}

impl Device {
    /// Whether a process that has opened the one has opened the `other`.
    pub(crate) fn is(&self, other: &Self) -> bool {
        (self.api, self.index, &self.environment) == (other.api, other.index, &other.environment)
    }

    /// Cards of one kind, with one build of their driver, have the same.
    pub fn release(&self) -> Release {
        Release::of_driver(self.api, &self.description.kind(), &self.version)
    }

    /// Its float controls by Vulkan's names, and the types that it lacks.
    pub fn abilities(&self) -> (Vec<String>, Vec<String>) {
        let Description { declared, lacks, .. } = &self.description;
        (declared.properties().collect(), lacks.iter().map(Scalar::to_string).collect())
    }

    pub(crate) const fn contract(&self) -> Contract {
        let declared = self.description.declared;
        match self.api.dialect() {
            Dialect::Shader => Contract::Vulkan { declared },
            Dialect::Kernel => Contract::OpenCl { declared },
            dialect @ (Dialect::Ptx | Dialect::Llvm) => Contract::of(dialect),
        }
    }

    /// `wanted`, without the modes that the device does not declare, or not together.
    pub(crate) fn restrict(&self, wanted: Environment) -> Environment {
        match self.api.dialect() {
            Dialect::Shader => {}
            // OpenCL has no way to declare an execution mode, and some runtimes refuse them all.
            Dialect::Kernel => return Environment::plain(Dialect::Kernel),
            Dialect::Ptx | Dialect::Llvm => return wanted,
        }
        let Description { declared, lacks, denormal_independence, rounding_independence, .. } =
            &self.description;
        let restricted = |environment: Environment, float| {
            let (denormals, controls) = (wanted.of(float), wanted.controls(float));
            let has_denormals =
                |other| wanted.of(other) == denormals && declared.has_denormals(other, denormals);
            let has_rounding = |rounding: &Rounding| {
                rounding_independence.ties(float).all(|other| {
                    wanted.controls(other).rounding == controls.rounding
                        && declared.has_rounding(other, *rounding)
                })
            };
            // FPFastMathDefault names the type, so a module that has it needs the type.
            let has_defaults = declared.contains(Declared::FLOAT_CONTROLS2)
                && !lacks.contains(&Scalar::Float(float));
            let controls = Controls {
                preserves_specials: controls.preserves_specials
                    && declared.preserves_specials(float),
                rounding: controls.rounding.filter(has_rounding),
                default_flags: controls.default_flags.filter(|_| has_defaults),
            };
            let denormals = if denormal_independence.ties(float).all(has_denormals) {
                denormals
            } else {
                Denormals::DYNAMIC
            };
            environment.with(float, denormals).with_controls(float, controls)
        };
        Float::IEEE.into_iter().fold(wanted, restricted)
    }

    /// Why the device must not be given the program. Drivers accept modes that they do not declare,
    /// and then owe nothing.
    pub(crate) fn obstacle(&self, program: &Program) -> Option<String> {
        let Description { declared, lacks, .. } = &self.description;
        if let Some(ty) =
            lacks.iter().find(|&&ty| program.values().any(|(_, value)| value.ty.scalar == ty))
        {
            return Some(format!("the device lacks the type {ty}"));
        }
        let is_offered = self.restrict(program.environment()) == program.environment()
            && (self.api.dialect() != Dialect::Shader || declared.covers(program));
        (!is_offered).then(|| "the device does not offer its floating-point modes".to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::driver::Independence;

    #[test]
    fn a_mode_is_used_only_where_it_is_declared_for_every_width_that_is_tied_to_it() {
        let flushing = |denormal_independence| {
            let description = Description {
                declared: Declared::DENORM_FLUSH_TO_ZERO_FLOAT32
                    | Declared::DENORM_FLUSH_TO_ZERO_FLOAT64,
                denormal_independence,
                ..Description::named("")
            };
            let device = Device {
                api: Api::Vulkan,
                index: 0,
                version: String::new(),
                description,
                ordinal: 0,
                environment: Vec::new(),
            };
            let restricted = device.restrict(Environment::uniform(Denormals::PRESERVE_SIGN));
            Float::IEEE.map(|float| restricted.of(float).flushes())
        };
        assert_eq!(flushing(Independence::All), [false, true, true]);
        assert_eq!(flushing(Independence::OnlySingle), [false, true, false]);
        assert_eq!(flushing(Independence::None), [false; 3]);
    }
}
