//! Vulkan 1.2 or later: the devices, and what each declares.

#![allow(unsafe_code, reason = "calling a driver")]

mod compute;

use anyhow::{Context, Result};
use ash::{Entry, Instance, ext, khr, vk};
use canonball_ir::{Float, Scalar};
use canonball_oracle::Declared;
use compute::Compute;

use super::interface::{Description, Independence, PciAddress};

fn physical_devices() -> Result<(Instance, Vec<vk::PhysicalDevice>)> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
    // SAFETY: the loader is never unloaded, and each call gets what an earlier one returned.
    unsafe {
        let entry = Box::leak(Box::new(Entry::load()?));
        let instance = entry
            .create_instance(
                &vk::InstanceCreateInfo::default().application_info(&application),
                None,
            )
            .context("vkCreateInstance")?;
        let mut all =
            instance.enumerate_physical_devices().context("vkEnumeratePhysicalDevices")?;
        // Only from 1.2 are SPIR-V 1.4 and the float controls sure to be there.
        all.retain(|&device| {
            instance.get_physical_device_properties(device).api_version >= vk::API_VERSION_1_2
        });
        Ok((instance, all))
    }
}

/// The features that programs can use.
#[derive(Clone, Copy)]
struct Features {
    core: vk::PhysicalDeviceFeatures,
    half_storage: bool,
    half: bool,
    bytes: bool,
    controls2: bool,
    /// Whether it is RADV, and can show the code of a pipeline.
    shows_code: bool,
    tells_address: bool,
}

impl Features {
    fn of(instance: &Instance, device: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: the device is the instance's.
        let extensions = unsafe { instance.enumerate_device_extension_properties(device) }?;
        let has = |name| extensions.iter().any(|known| known.extension_name_as_c_str() == Ok(name));
        let has_controls2 = has(khr::shader_float_controls2::NAME);
        // SAFETY: the device is the instance's.
        let properties = unsafe { instance.get_physical_device_properties(device) };
        let mut storage = vk::PhysicalDevice16BitStorageFeatures::default();
        let mut narrow = vk::PhysicalDeviceShaderFloat16Int8Features::default();
        let mut controls2 = vk::PhysicalDeviceShaderFloatControls2FeaturesKHR::default();
        let mut all =
            vk::PhysicalDeviceFeatures2::default().push_next(&mut storage).push_next(&mut narrow);
        if has_controls2 {
            all = all.push_next(&mut controls2);
        }
        // SAFETY: the chain holds only structures that this device knows.
        unsafe { instance.get_physical_device_features2(device, &mut all) };
        let vk::PhysicalDeviceFeatures { shader_float64, shader_int64, shader_int16, .. } =
            all.features;
        Ok(Self {
            core: vk::PhysicalDeviceFeatures {
                shader_float64,
                shader_int64,
                shader_int16,
                ..Default::default()
            },
            half_storage: storage.storage_buffer16_bit_access == vk::TRUE,
            half: narrow.shader_float16 == vk::TRUE,
            bytes: narrow.shader_int8 == vk::TRUE,
            controls2: controls2.shader_float_controls2 == vk::TRUE,
            shows_code: has(khr::pipeline_executable_properties::NAME)
                && radv_family(&properties).is_some(),
            tells_address: has(ext::pci_bus_info::NAME),
        })
    }

    fn lacking(self) -> Vec<Scalar> {
        let types = [
            (Scalar::Float(Float::Half), self.half && self.half_storage),
            (Scalar::Float(Float::Double), self.core.shader_float64 == vk::TRUE),
            (Scalar::Int(8), self.bytes),
            (Scalar::Int(16), self.core.shader_int16 == vk::TRUE),
            (Scalar::Int(64), self.core.shader_int64 == vk::TRUE),
        ];
        types.into_iter().filter(|(_, has)| !has).map(|(scalar, _)| scalar).collect()
    }
}

/// RADV's names end as in "AMD Radeon RX 6800 (RADV NAVI21)".
fn radv_family(properties: &vk::PhysicalDeviceProperties) -> Option<String> {
    let name = properties.device_name_as_c_str().ok()?.to_str().ok()?;
    Some(name.split_once("(RADV ")?.1.split_once(')')?.0.to_ascii_lowercase())
}

pub(super) fn list() -> Result<Vec<Description>> {
    let (instance, devices) = physical_devices()?;
    devices.into_iter().map(|device| describe(&instance, device)).collect()
}

fn describe(instance: &Instance, device: vk::PhysicalDevice) -> Result<Description> {
    let mut driver = vk::PhysicalDeviceDriverProperties::default();
    let mut controls = vk::PhysicalDeviceFloatControlsProperties::default();
    let (mut pci, features) =
        (vk::PhysicalDevicePCIBusInfoPropertiesEXT::default(), Features::of(instance, device)?);
    let mut all =
        vk::PhysicalDeviceProperties2::default().push_next(&mut driver).push_next(&mut controls);
    if features.tells_address {
        all = all.push_next(&mut pci);
    }
    // SAFETY: the chain holds only structures that this device knows.
    unsafe { instance.get_physical_device_properties2(device, &mut all) };
    let properties = all.properties;
    let is_gpu = properties.device_type != vk::PhysicalDeviceType::CPU;
    // In the order of `Declared`.
    let modes = [
        controls.shader_signed_zero_inf_nan_preserve_float16,
        controls.shader_signed_zero_inf_nan_preserve_float32,
        controls.shader_signed_zero_inf_nan_preserve_float64,
        controls.shader_denorm_preserve_float16,
        controls.shader_denorm_preserve_float32,
        controls.shader_denorm_preserve_float64,
        controls.shader_denorm_flush_to_zero_float16,
        controls.shader_denorm_flush_to_zero_float32,
        controls.shader_denorm_flush_to_zero_float64,
        controls.shader_rounding_mode_rte_float16,
        controls.shader_rounding_mode_rte_float32,
        controls.shader_rounding_mode_rte_float64,
        controls.shader_rounding_mode_rtz_float16,
        controls.shader_rounding_mode_rtz_float32,
        controls.shader_rounding_mode_rtz_float64,
        features.controls2.into(),
    ];
    let independence = |declared| match declared {
        vk::ShaderFloatControlsIndependence::ALL => Independence::All,
        vk::ShaderFloatControlsIndependence::TYPE_32_ONLY => Independence::OnlySingle,
        _ => Independence::None,
    };
    Ok(Description {
        name: properties.device_name_as_c_str()?.to_string_lossy().into_owned(),
        // `driverVersion` is the vendor's to encode, and lavapipe 22 gives 1.
        driver: driver.driver_info_as_c_str()?.to_string_lossy().into_owned(),
        is_gpu,
        vendor: properties.vendor_id,
        chip: is_gpu.then(|| format!("{:04x}:{:04x}", properties.vendor_id, properties.device_id)),
        address: features.tells_address.then_some(PciAddress {
            domain: pci.pci_domain,
            bus: pci.pci_bus,
            device: pci.pci_device,
        }),
        is_exclusive: false,
        lacks: features.lacking(),
        declared: Declared::all()
            .iter()
            .zip(modes)
            .filter(|&(_, has)| has == vk::TRUE)
            .map(|(mode, _)| mode)
            .collect(),
        denormal_independence: independence(controls.denorm_behavior_independence),
        rounding_independence: independence(controls.rounding_mode_independence),
        takes_spirv: true,
        compute_capability: None,
        radv_family: radv_family(&properties).filter(|_| features.shows_code),
    })
}

pub(super) fn open(ordinal: usize) -> Result<Compute> {
    let (instance, devices) = physical_devices()?;
    let physical = *devices.get(ordinal).context("the device is gone")?;
    let features = Features::of(&instance, physical)?;
    // SAFETY: the device is the instance's.
    let (families, memories) = unsafe {
        (
            instance.get_physical_device_queue_family_properties(physical),
            instance.get_physical_device_memory_properties(physical),
        )
    };
    let computes =
        |family: &vk::QueueFamilyProperties| family.queue_flags.contains(vk::QueueFlags::COMPUTE);
    let family = families.iter().position(computes).context("it has no compute queue")? as u32;

    let queues =
        [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
    let mut storage = vk::PhysicalDevice16BitStorageFeatures::default()
        .storage_buffer16_bit_access(features.half_storage);
    let mut narrow = vk::PhysicalDeviceShaderFloat16Int8Features::default()
        .shader_float16(features.half)
        .shader_int8(features.bytes);
    let mut controls2 =
        vk::PhysicalDeviceShaderFloatControls2FeaturesKHR::default().shader_float_controls2(true);
    let mut executables = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default()
        .pipeline_executable_info(true);
    let mut extensions = Vec::new();
    let mut info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_features(&features.core)
        .push_next(&mut storage)
        .push_next(&mut narrow);
    if features.controls2 {
        extensions.push(khr::shader_float_controls2::NAME.as_ptr());
        info = info.push_next(&mut controls2);
    }
    if features.shows_code {
        extensions.push(khr::pipeline_executable_properties::NAME.as_ptr());
        info = info.push_next(&mut executables);
    }
    let info = info.enabled_extension_names(&extensions);
    // SAFETY: it asks only for what the device has said that it has.
    let device =
        unsafe { instance.create_device(physical, &info, None) }.context("vkCreateDevice")?;
    let executables = features
        .shows_code
        .then(|| khr::pipeline_executable_properties::Device::new(&instance, &device));
    Compute::new(device, family, memories, executables)
}
