//! The MODE register, which compilers do not print (RDNA3 guide, "Mode register").

use canonball_ir::{DenormalMode, Denormals, Environment, Float, Rounding};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mode(pub(crate) u32);

const KEEPS_INPUTS: u32 = 1;
const KEEPS_OUTPUTS: u32 = 2;
const DX10_CLAMP: u32 = 1 << 8;
const IEEE: u32 = 1 << 9;
/// In the order of their numbers.
const ROUNDINGS: [Rounding; 4] =
    [Rounding::Nearest, Rounding::Up, Rounding::Down, Rounding::TowardZero];

/// Half and double share one field for rounding, and one for subnormals.
const fn rounding_shift(float: Float) -> u32 {
    match float {
        Float::Single => 0,
        Float::Half | Float::Double | Float::BFloat => 2,
    }
}

const fn denormal_shift(float: Float) -> u32 {
    rounding_shift(float) + 4
}

impl Mode {
    /// What `llc` gives a kernel with these attributes. A `dynamic` mode is taken to be `dynamic_as`.
    pub(crate) fn of_function(environment: Environment, dynamic_as: DenormalMode) -> Self {
        let keeps = |mode| {
            let mode = if mode == DenormalMode::Dynamic { dynamic_as } else { mode };
            u32::from(mode != DenormalMode::PreserveSign)
        };
        let field = |float| {
            let Denormals { input, output } = environment.of(float);
            ((keeps(input) * KEEPS_INPUTS) | (keeps(output) * KEEPS_OUTPUTS))
                << denormal_shift(float)
        };
        Self(field(Float::Single) | field(Float::Double) | DX10_CLAMP | IEEE)
    }

    /// Mesa, `setup_fp_mode`: float is flushed, and the others are kept, unless the shader objects.
    pub(crate) fn of_shader(environment: Environment) -> Self {
        let fields = |floats: &[Float], keeps: bool| {
            let truncates = (floats.iter())
                .any(|&float| environment.controls(float).rounding == Some(Rounding::TowardZero));
            ((3 * u32::from(truncates)) << rounding_shift(floats[0]))
                | ((3 * u32::from(keeps)) << denormal_shift(floats[0]))
        };
        let others = [Float::Half, Float::Double];
        Self(
            fields(&[Float::Single], environment.of(Float::Single) == Denormals::IEEE)
                | fields(&others, !others.iter().any(|&float| environment.of(float).flushes()))
                | DX10_CLAMP,
        )
    }

    pub(crate) const fn rounding(self, float: Float) -> Rounding {
        ROUNDINGS[(self.0 >> rounding_shift(float) & 3) as usize]
    }

    pub(crate) const fn flushes_inputs(self, float: Float) -> bool {
        self.0 >> denormal_shift(float) & KEEPS_INPUTS == 0
    }

    pub(crate) const fn flushes_outputs(self, float: Float) -> bool {
        self.0 >> denormal_shift(float) & KEEPS_OUTPUTS == 0
    }

    pub(crate) const fn clamps_nans(self) -> bool {
        self.0 & DX10_CLAMP != 0
    }

    pub(crate) const fn is_ieee(self) -> bool {
        self.0 & IEEE != 0
    }
}
