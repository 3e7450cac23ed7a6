//! The cards that this process may use, and how. A scheduler such as Slurm allots cards through a
//! variable that only the vendor's own API obeys, and only CUDA tells that a card admits one process.

use std::env;

use canonball_route::Api;
use itertools::Itertools;

use crate::{
    Description, Device,
    driver::{NVIDIA, PciAddress},
};

/// By the vendor's PCI id.
const VARIABLES: [(u32, &str); 3] = [
    (NVIDIA, "CUDA_VISIBLE_DEVICES"),
    (0x1002, "ROCR_VISIBLE_DEVICES"),
    (0x8086, "ZE_AFFINITY_MASK"),
];

/// A device that tells no address matches none of another API.
fn card_of(device: &Device) -> Result<PciAddress, (Api, usize)> {
    device.description.address.ok_or((device.api, device.index))
}

/// Those of the `devices` that are allotted. `seen` gives all that an API shows.
pub(super) fn allotted(mut devices: Vec<Device>, seen: impl Fn(Api) -> Vec<Device>) -> Vec<Device> {
    for (vendor, variable) in VARIABLES {
        let is_its =
            |device: &Device| device.description.is_gpu && device.description.vendor == vendor;
        let (Ok(list), true) = (env::var(variable), devices.iter().any(is_its)) else { continue };
        let is_card = |entry: &&str| {
            entry.starts_with(|first: char| first.is_ascii_digit())
                || ["GPU-", "MIG-"].iter().any(|start| entry.starts_with(start))
        };
        let count = list.split(',').map(str::trim).filter(is_card).count();
        let cards = |api| {
            seen(api).into_iter().filter(is_its).map(|it| card_of(&it)).unique().collect_vec()
        };
        // An API that shows more cards than the variable lists has ignored it.
        let mut shown = [Api::Cuda, Api::OpenCl, Api::Vulkan].into_iter().map(cards);
        let own = shown.find(|cards| (1..=count).contains(&cards.len())).unwrap_or_default();
        if own.is_empty() && count > 0 {
            tracing::warn!(
                "no driver tells which cards {variable}={list} means, so none of that vendor's is used"
            );
        }
        devices.retain(|device| !is_its(device) || own.contains(&card_of(device)));
    }
    // NVIDIA's OpenCL makes a CUDA context.
    for device in
        devices.iter_mut().filter(|it| (it.api, it.description.vendor) == (Api::OpenCl, NVIDIA))
    {
        let Description { address, is_exclusive, .. } = &mut device.description;
        let mut cards = seen(Api::Cuda).into_iter().map(|card| card.description);
        *is_exclusive = cards.any(|card| card.is_exclusive && card.address == *address);
    }
    devices
}
