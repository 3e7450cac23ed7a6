//! What the floating-point instructions have in common: flushing, rounding, NaNs and output modifiers.
//!
//! A file name such as `fract.h` is one of rocjitsu, AMD's emulator, whose comments say what was
//! measured on cards. "The guides" are the pseudocode in AMD's instruction set guides.

use canonball_ir::{Float, PerFormat, Rounding};
use canonball_oracle::Real;

use crate::{
    chip::Generation,
    mode::Mode,
    readings::{Doubt, Reading},
};

/// The floating-point unit, during one instruction.
pub(crate) struct Alu<'a> {
    pub(crate) chip: &'a Generation,
    pub(crate) mode: Mode,
    /// The formats that the source wants flushed to +0, which no MODE does.
    pub(crate) contradicted: PerFormat<bool>,
    pub(crate) reading: &'a mut Reading,
    /// Tells opcodes apart, each of which may answer a doubt in its own way.
    pub(crate) opcode: u64,
}

pub(crate) const fn flushed(float: Float, bits: u64) -> u64 {
    if float.is_subnormal(bits) { bits & float.sign_bit() } else { bits }
}

impl Alu<'_> {
    /// The first answer is the likelier one.
    pub(crate) fn either(&mut self, doubt: Doubt, answers: [u64; 2]) -> u64 {
        self.reading.either(doubt, self.opcode, answers)
    }

    fn flushed_if(&mut self, flushes: bool, float: Float, bits: u64) -> u64 {
        if !float.is_subnormal(bits) {
            return bits;
        }
        self.reading.is_open |= self.contradicted[float as usize];
        if flushes { bits & float.sign_bit() } else { bits }
    }

    /// `input_denormal.h`: a flushed operand keeps its sign.
    pub(crate) fn input(&mut self, float: Float, bits: u64) -> u64 {
        self.flushed_if(self.mode.flushes_inputs(float), float, bits)
    }

    pub(crate) fn output(&mut self, float: Float, bits: u64) -> u64 {
        self.flushed_if(self.mode.flushes_outputs(float), float, bits)
    }

    /// The `exact` value, rounded and flushed as MODE says. `None` for a NaN.
    pub(crate) fn rounded(&mut self, float: Float, exact: Real) -> Option<u64> {
        self.rounded_in(self.mode.rounding(float), float, exact)
    }

    pub(crate) fn rounded_in(
        &mut self,
        rounding: Rounding,
        float: Float,
        exact: Real,
    ) -> Option<u64> {
        let bits = exact.round(float, rounding)?;
        // `conversion.h` finds a conversion tiny before it is rounded, and `division.h` after.
        if self.mode.flushes_outputs(float) && !float.is_subnormal(bits) && exact.is_tiny(float) {
            return Some(self.either(Doubt::Tininess, [bits, bits & float.sign_bit()]));
        }
        Some(self.output(float, bits))
    }

    /// The same, but quicker, for a result that the host has already rounded to `nearest`, perhaps in
    /// a format with over twice the precision.
    pub(crate) fn rounded_like(
        &mut self,
        float: Float,
        nearest: f64,
        exact: impl FnOnce() -> Real,
    ) -> Option<u64> {
        let bits = float.nearest(nearest);
        match self.mode.rounding(float) {
            _ if nearest.is_nan() => None,
            Rounding::Nearest if float.magnitude(bits) != float.min_normal() => {
                Some(self.output(float, bits))
            }
            _ => self.rounded(float, exact()),
        }
    }

    pub(crate) const fn quiets(&self) -> bool {
        self.mode.is_ieee() || !self.chip.has_ieee_and_clamp_bits
    }

    /// The NaN that an instruction gives for these `operands`. Cards give the first one that is a
    /// NaN, quieted, or else the negative quiet NaN (`division.h`). The guides promise neither, and
    /// outside IEEE mode they promise no quieting.
    pub(crate) fn nan(
        &mut self,
        to: Float,
        operands: impl Iterator<Item = (Float, u64)> + Clone,
    ) -> u64 {
        let mut nans = operands.filter(|&(from, bits)| from.is_nan(bits));
        let position = match nans.clone().count() {
            0 | 1 => 0,
            count => self.reading.choose(Doubt::NanOperand, self.opcode, count),
        };
        let given = nans.nth(position).map(|(from, bits)| from.move_nan(bits, to));
        let subject = self.opcode << 1 | u64::from(given.is_some());
        let given = given.unwrap_or(to.preferred_nan() | to.sign_bit());
        let quiet = given | to.quiet_bit();
        let nan = match self.quiets() || !to.is_nan(given) {
            true => quiet,
            false => self.either(Doubt::NanQuieting, [quiet, given]),
        };
        self.reading.either(Doubt::NanSign, subject, [nan, nan ^ to.sign_bit()])
    }

    /// Times two to the power `scale` (`output_modifier.h`).
    pub(crate) fn scaled(&mut self, float: Float, bits: u64, scale: i32) -> u64 {
        let exact = Real::decode(float, bits).scaled(scale.into());
        let scaled = match exact.round(float, self.mode.rounding(float)) {
            None => bits,
            _ if float.magnitude(bits) < float.min_normal() => 0,
            _ if exact.is_tiny(float) => bits & float.sign_bit(),
            Some(scaled) => scaled,
        };
        // The guides have it ignored in IEEE mode and where subnormals are kept. Some cards differ.
        match self.mode.flushes_outputs(float) && !self.mode.is_ieee() {
            true => scaled,
            false => self.either(Doubt::OutputModifier, [scaled, bits]),
        }
    }

    /// To the range from 0 to 1 (`output_modifier.h`).
    pub(crate) fn clamped(&mut self, float: Float, bits: u64) -> u64 {
        let keeps_nans = self.chip.has_ieee_and_clamp_bits && !self.mode.clamps_nans();
        match float.is_nan(bits) {
            true if keeps_nans => bits,
            true => 0,
            false if bits == float.sign_bit() && !self.chip.is_measured => {
                self.either(Doubt::ZeroSign, [0, bits])
            }
            false if float.is_negative(bits) => 0,
            false => bits.min(float.one()),
        }
    }
}
