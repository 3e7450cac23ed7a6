//! OpenCL 1.2 or later, in the full profile, which is what the contract describes.

#![allow(unsafe_code, reason = "calling a driver")]

use std::ptr;

use anyhow::{Context as _, Result, anyhow};
use canonball_formats::{Cells, Format};
use canonball_ir::{Float, Scalar};
use canonball_oracle::Declared;
use itertools::Itertools;
use opencl3::{
    command_queue::CommandQueue,
    context::Context,
    device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_FP_DENORM, Device},
    kernel::Kernel,
    memory::{Buffer, CL_MEM_COPY_HOST_PTR, ClMem},
    platform::get_platforms,
    program::Program,
    types::CL_BLOCKING,
};

use super::interface::{Description, Independence, Open, PciAddress};

fn devices() -> Result<Vec<Device>> {
    let platforms = get_platforms().context("clGetPlatformIDs")?;
    // A platform without devices answers with an error.
    let all =
        platforms.iter().flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_ALL)).flatten();
    Ok(all
        .map(Device::new)
        .filter(|device| device.profile().is_ok_and(|profile| profile == "FULL_PROFILE"))
        .collect())
}

pub(super) fn list() -> Result<Vec<Description>> {
    devices()?.iter().map(describe).collect()
}

fn describe(device: &Device) -> Result<Description> {
    let extensions = device.extensions()?;
    let with = |extension| extensions.split(' ').any(|known| known == extension);
    let widths = [
        (
            Float::Half,
            Declared::DENORM_PRESERVE_FLOAT16,
            with("cl_khr_fp16").then(|| device.half_fp_config()),
        ),
        (Float::Single, Declared::DENORM_PRESERVE_FLOAT32, Some(device.single_fp_config())),
        (
            Float::Double,
            Declared::DENORM_PRESERVE_FLOAT64,
            with("cl_khr_fp64").then(|| device.double_fp_config()),
        ),
    ];
    let (mut lacks, mut declared) = (Vec::new(), Declared::empty());
    for (float, preserves, config) in widths {
        lacks.extend(config.is_none().then_some(Scalar::Float(float)));
        declared
            .set(preserves, config.transpose()?.is_some_and(|config| config & CL_FP_DENORM != 0));
    }
    let capability = || {
        Some(
            10 * device.compute_capability_major_nv().ok()?
                + device.compute_capability_minor_nv().ok()?,
        )
    };
    let address = if with("cl_khr_pci_bus_info") {
        let info = device.pcibusinfokhr_intel()?;
        Some(PciAddress { domain: info.pci_domain, bus: info.pci_bus, device: info.pci_device })
    } else if with("cl_amd_device_attribute_query") {
        let place = device.topology_amd().ok();
        place.map(|place| PciAddress {
            domain: 0,
            bus: place.bus.into(),
            device: place.device.into(),
        })
    } else {
        None
    };
    Ok(Description {
        name: device.name()?,
        driver: device.driver_version()?,
        is_gpu: device.dev_type()? & CL_DEVICE_TYPE_CPU == 0,
        vendor: device.vendor_id()?,
        // AMD and Intel put the chip into the name.
        chip: with("cl_nv_device_attribute_query")
            .then(capability)
            .flatten()
            .map(|own| format!("sm_{own}")),
        address,
        is_exclusive: false,
        lacks,
        declared,
        denormal_independence: Independence::All,
        rounding_independence: Independence::All,
        takes_spirv: device.il_version().is_ok_and(|versions| versions.contains("SPIR-V_1.4")),
        radv_family: None,
        compute_capability: None,
    })
}

pub(super) struct Queue {
    context: Context,
    queue: CommandQueue,
    kernel: Option<Kernel>,
}

pub(super) fn open(ordinal: usize) -> Result<Queue> {
    let device = *devices()?.get(ordinal).context("the device is gone")?;
    let context = Context::from_device(&device).context("clCreateContext")?;
    let queue = CommandQueue::create_default(&context, 0).context("clCreateCommandQueue")?;
    Ok(Queue { context, queue, kernel: None })
}

impl Open for Queue {
    fn load(&mut self, module: &[u8], format: Format, entry_point: &str) -> Result<()> {
        self.kernel = None;
        let mut program = match format {
            Format::Spirv => {
                Program::create_from_il(&self.context, module).context("clCreateProgramWithIL")?
            }
            _ => Program::create_from_source(&self.context, str::from_utf8(module)?)?,
        };
        program.build(self.context.devices(), "").map_err(|error| {
            let log = program.get_build_log(self.context.default_device()).unwrap_or_default();
            anyhow!("{error}: {}", log.lines().filter(|line| !line.contains("warning")).join("; "))
        })?;
        self.kernel = Some(Kernel::create(&program, entry_point).context("clCreateKernel")?);
        Ok(())
    }

    fn run(&mut self, cells: &mut [u8], rows: usize) -> Result<()> {
        let kernel = self.kernel.as_ref().context("no module is loaded")?;
        // SAFETY: the buffer is a copy of the cells, the kernel takes just that, and the read waits for it.
        unsafe {
            let buffer = Buffer::<u8>::create(
                &self.context,
                CL_MEM_COPY_HOST_PTR,
                cells.len(),
                cells.as_mut_ptr().cast(),
            )
            .context("clCreateBuffer")?;
            kernel.set_arg(0, &buffer.get()).context("clSetKernelArg")?;
            self.queue
                .enqueue_nd_range_kernel(
                    kernel.get(),
                    1,
                    ptr::null(),
                    &rows,
                    &Cells::WORKGROUP,
                    &[],
                )
                .context("clEnqueueNDRangeKernel")?;
            self.queue
                .enqueue_read_buffer(&buffer, CL_BLOCKING, 0, cells, &[])
                .context("clEnqueueReadBuffer")?;
        }
        Ok(())
    }
}
