//! CUDA's driver API. The calls here have been the same since CUDA 7, so they are looked up by name,
//! and no toolkit's version is fixed at build time.

#![allow(unsafe_code, reason = "calling a driver")]

use std::{
    ffi::{CStr, CString, c_char, c_int, c_uint, c_void},
    fs, ptr,
};

use anyhow::{Context, Result, bail};
use canonball_formats::{Cells, Format};
use canonball_oracle::Declared;
use canonball_route::Api;
use libloading::Library;

use super::interface::{Description, Independence, NVIDIA, Open, PciAddress};

type Handle = *mut c_void;
type DevicePointer = u64;

const COMPUTE_MODE: c_int = 20;
const EXCLUSIVE_PROCESS: u32 = 3;
const PCI_BUS_ID: c_int = 33;
const PCI_DEVICE_ID: c_int = 34;
const PCI_DOMAIN_ID: c_int = 50;
const COMPUTE_CAPABILITY_MAJOR: c_int = 75;
const COMPUTE_CAPABILITY_MINOR: c_int = 76;
const JIT_ERROR_LOG_BUFFER: c_int = 5;
const JIT_ERROR_LOG_BUFFER_SIZE_BYTES: c_int = 6;

/// A method of `Driver` for each function, with the signature that `cuda.h` gives it.
macro_rules! functions {
    ($($name:ident($($argument:ident: $ty:ty),*);)*) => {
        #[allow(non_snake_case, clippy::too_many_arguments, reason = "the driver's own names and signatures")]
        impl Driver {$(
            unsafe fn $name(&self, $($argument: $ty),*) -> Result<()> {
                // SAFETY: the signature is the driver's, and the caller answers for the arguments.
                let status = unsafe { self.0.get::<unsafe extern "C" fn($($ty),*) -> c_int>(stringify!($name))?($($argument),*) };
                self.check(stringify!($name), status)
            }
        )*}
    };
}

functions! {
    cuInit(flags: c_uint);
    cuDriverGetVersion(version: &mut c_int);
    cuDeviceGetCount(count: &mut c_int);
    cuDeviceGet(device: &mut c_int, ordinal: c_int);
    cuDeviceGetName(name: *mut u8, length: c_int, device: c_int);
    cuDeviceGetAttribute(value: &mut c_int, attribute: c_int, device: c_int);
    cuDevicePrimaryCtxRetain(context: &mut Handle, device: c_int);
    cuCtxSetCurrent(context: Handle);
    cuCtxSynchronize();
    cuModuleLoadDataEx(module: &mut Handle, image: *const u8, count: c_uint, options: *mut c_int, values: *mut *mut u8);
    cuModuleUnload(module: Handle);
    cuModuleGetFunction(function: &mut Handle, module: Handle, name: *const c_char);
    cuMemAlloc_v2(pointer: &mut DevicePointer, bytes: usize);
    cuMemFree_v2(pointer: DevicePointer);
    cuMemcpyHtoD_v2(to: DevicePointer, from: *const u8, bytes: usize);
    cuMemcpyDtoH_v2(to: *mut u8, from: DevicePointer, bytes: usize);
    cuLaunchKernel(function: Handle, blocks_x: c_uint, blocks_y: c_uint, blocks_z: c_uint,
        threads_x: c_uint, threads_y: c_uint, threads_z: c_uint, shared_bytes: c_uint, stream: Handle,
        parameters: *mut *mut DevicePointer, extra: *mut Handle);
}

struct Driver(&'static Library);

impl Driver {
    fn start() -> Result<Self> {
        // SAFETY: the library is the system's driver, and is never unloaded.
        unsafe {
            let driver = Self(Box::leak(Box::new(Library::new(Api::Cuda.row().library)?)));
            driver.cuInit(0).map(|()| driver)
        }
    }

    fn check(&self, function: &str, status: c_int) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        let mut name = ptr::null();
        // SAFETY: it gives a static string, or fails and gives none.
        let name = unsafe {
            let known = self.0.get::<unsafe extern "C" fn(c_int, &mut *const c_char) -> c_int>(
                "cuGetErrorName",
            )?(status, &mut name)
                == 0;
            if known {
                CStr::from_ptr(name).to_string_lossy().into_owned()
            } else {
                status.to_string()
            }
        };
        bail!("{function}: {name}")
    }

    fn describe(&self, ordinal: c_int) -> Result<Description> {
        let ([mut device, mut version], mut name) = ([0; 2], [0; 256]);
        // SAFETY: each pointer is to as much as the call may write.
        unsafe {
            self.cuDeviceGet(&mut device, ordinal)?;
            self.cuDriverGetVersion(&mut version)?;
            self.cuDeviceGetName(name.as_mut_ptr(), name.len() as c_int, device)?;
        }
        let attribute = |which| {
            let mut value = 0;
            // SAFETY: it writes one int.
            unsafe { self.cuDeviceGetAttribute(&mut value, which, device) }.map(|()| value as u32)
        };
        let capability =
            10 * attribute(COMPUTE_CAPABILITY_MAJOR)? + attribute(COMPUTE_CAPABILITY_MINOR)?;
        let level = format!("CUDA {}.{}", version / 1000, version % 1000 / 10);
        Ok(Description {
            name: CStr::from_bytes_until_nul(&name)?.to_string_lossy().into_owned(),
            driver: build()?.map_or_else(|| level.clone(), |build| format!("{build} ({level})")),
            is_gpu: true,
            vendor: NVIDIA,
            chip: Some(format!("sm_{capability}")),
            address: Some(PciAddress {
                domain: attribute(PCI_DOMAIN_ID)?,
                bus: attribute(PCI_BUS_ID)?,
                device: attribute(PCI_DEVICE_ID)?,
            }),
            is_exclusive: attribute(COMPUTE_MODE)? == EXCLUSIVE_PROCESS,
            lacks: Vec::new(),
            // PTX has no modes.
            declared: Declared::empty(),
            denormal_independence: Independence::All,
            rounding_independence: Independence::All,
            takes_spirv: false,
            radv_family: None,
            compute_capability: Some(capability),
        })
    }
}

/// The API tells only its level, which many builds share. NVIDIA names the library's file after the
/// build, as in `libcuda.so.550.54.15`. The kernel's module can be of another.
fn build() -> Result<Option<String>> {
    let mapped = fs::read_to_string("/proc/self/maps")?;
    let mut suffixes = mapped.lines().filter_map(|line| line.split_once("/libcuda.so."));
    // WSL's is `libcuda.so.1.1`.
    Ok(suffixes.find(|(_, suffix)| suffix.find('.') >= Some(3)).map(|(_, build)| build.into()))
}

pub(super) fn list() -> Result<Vec<Description>> {
    let (driver, mut count) = (Driver::start()?, 0);
    // SAFETY: it writes one int.
    unsafe { driver.cuDeviceGetCount(&mut count) }?;
    (0..count).map(|ordinal| driver.describe(ordinal)).collect()
}

pub(super) struct Current {
    driver: Driver,
    module: Option<Handle>,
    kernel: Handle,
}

pub(super) fn open(ordinal: usize) -> Result<Current> {
    let (driver, mut device, mut context) = (Driver::start()?, 0, ptr::null_mut());
    // SAFETY: each call gets what the one before it gave. This process has only the one thread.
    unsafe {
        driver.cuDeviceGet(&mut device, ordinal as c_int)?;
        driver.cuDevicePrimaryCtxRetain(&mut context, device)?;
        driver.cuCtxSetCurrent(context)?;
    }
    Ok(Current { driver, module: None, kernel: ptr::null_mut() })
}

impl Open for Current {
    fn load(&mut self, module: &[u8], _: Format, entry_point: &str) -> Result<()> {
        let (driver, image, mut log) = (&self.driver, [module, &[0]].concat(), [0u8; 4096]);
        let mut options = [JIT_ERROR_LOG_BUFFER, JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let (mut values, mut loaded) =
            ([log.as_mut_ptr(), ptr::without_provenance_mut(log.len() - 1)], ptr::null_mut());
        // SAFETY: no kernel is running. PTX ends in the NUL, and a cubin says its own size. The log
        // has the size that goes with it.
        unsafe {
            self.module.take().into_iter().try_for_each(|old| driver.cuModuleUnload(old))?;
            let status = driver.cuModuleLoadDataEx(
                &mut loaded,
                image.as_ptr(),
                2,
                options.as_mut_ptr(),
                values.as_mut_ptr(),
            );
            status.context(CStr::from_bytes_until_nul(&log)?.to_string_lossy().into_owned())?;
            self.module = Some(loaded);
            driver.cuModuleGetFunction(
                &mut self.kernel,
                loaded,
                CString::new(entry_point)?.as_ptr(),
            )
        }
    }

    fn run(&mut self, cells: &mut [u8], rows: usize) -> Result<()> {
        let (driver, mut buffer, none) = (&self.driver, 0, ptr::null_mut());
        let [blocks, threads] =
            [rows / Cells::WORKGROUP, Cells::WORKGROUP].map(|count| count as c_uint);
        // SAFETY: the buffer has the size of the cells, and the kernel takes just its address.
        unsafe {
            driver.cuMemAlloc_v2(&mut buffer, cells.len())?;
            driver.cuMemcpyHtoD_v2(buffer, cells.as_ptr(), cells.len())?;
            let mut parameters = [&raw mut buffer];
            driver.cuLaunchKernel(
                self.kernel,
                blocks,
                1,
                1,
                threads,
                1,
                1,
                0,
                none,
                parameters.as_mut_ptr(),
                none.cast(),
            )?;
            driver.cuCtxSynchronize()?;
            driver.cuMemcpyDtoH_v2(cells.as_mut_ptr(), buffer, cells.len())?;
            driver.cuMemFree_v2(buffer)
        }
    }
}
