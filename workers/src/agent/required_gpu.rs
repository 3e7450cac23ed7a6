//! A worker that holds a GPU and cannot use it would fuzz the software drivers, and look healthy.

use std::str::FromStr;

use anyhow::{Result, bail};
use canonball_protocol::Profile;
use canonball_route::Api;
use canonball_runner::Toolchains;
use itertools::Itertools;
use strum::VariantArray;

/// One that works through any of these APIs.
#[derive(Clone, Debug)]
pub struct RequiredGpu(Vec<Api>);

impl FromStr for RequiredGpu {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_meant =
            |api: &Api| ["any", api.into()].iter().any(|name| text.eq_ignore_ascii_case(name));
        let apis = Api::VARIANTS.iter().copied().filter(is_meant).collect_vec();
        if apis.is_empty() {
            return Err(format!("write any, or one of {}", Api::VARIANTS.iter().join(", ")));
        }
        Ok(Self(apis))
    }
}

impl RequiredGpu {
    pub(super) fn check(&self, profile: &Profile, toolchains: &Toolchains) -> Result<()> {
        let mut causes = Vec::new();
        for &api in &self.0 {
            let devices = toolchains.devices(api).map_err(|error| causes.push(error.to_string()));
            for device in devices.into_iter().flatten() {
                let release = device.release();
                let twins = profile.devices.iter().filter(|state| state.release == release);
                causes.push(match twins.filter_map(|state| state.problem.as_ref()).next() {
                    _ if !device.description.is_gpu => format!("{release} is no GPU"),
                    Some(problem) => format!("{release} is set aside: {problem}"),
                    None => return Ok(()),
                });
            }
        }
        bail!(
            "this worker requires a GPU, and has none that works: {}",
            causes.iter().unique().join("; ")
        )
    }
}
