//! A stand-in for `libcuda.so.1`, for tests only. It follows the documentation of CUDA's driver API,
//! is strict about the order of calls, and runs PTX on Canonball's model. It is no GPU, and a test
//! that passes on it says nothing of one.
//!
//! `CUDA_MODEL_FAULT` plants a [`Fault`], in the card at the position in `CUDA_MODEL_FAULTY` or else in all.
//! `CUDA_MODEL_CARDS` lists the cards. With `CUDA_MODEL_EXCLUSIVE`, which names a folder for locks, each
//! admits one process.

#![allow(unsafe_code, reason = "it is called as a driver is")]
#![allow(non_snake_case, reason = "the API's own names")]
#![allow(
    clippy::missing_safety_doc,
    reason = "the API's documentation says what each pointer must be"
)]

mod kernel;

use std::{
    env,
    ffi::{CStr, c_char, c_int, c_uint, c_void},
    fs::File,
    sync::{Mutex, OnceLock},
};

const INVALID_VALUE: c_int = 1;
const OUT_OF_MEMORY: c_int = 2;
const NOT_INITIALIZED: c_int = 3;
const DEVICE_UNAVAILABLE: c_int = 46;
const INVALID_DEVICE: c_int = 101;
const INVALID_CONTEXT: c_int = 201;
const INVALID_PTX: c_int = 218;
const INVALID_HANDLE: c_int = 400;
const NOT_FOUND: c_int = 500;
const ILLEGAL_ADDRESS: c_int = 700;
const LAUNCH_FAILED: c_int = 719;

const COMPUTE_MODE: c_int = 20;
const EXCLUSIVE_PROCESS: c_int = 3;
const PCI_BUS_ID: c_int = 33;
const PCI_DEVICE_ID: c_int = 34;
const PCI_DOMAIN_ID: c_int = 50;
const COMPUTE_CAPABILITY_MAJOR: c_int = 75;
const COMPUTE_CAPABILITY_MINOR: c_int = 76;

/// Names and compute capabilities.
const CARDS: &str = "PTX model A:80,PTX model B:90";
const CONTEXT: usize = 0xc0;
const MEMORY: u64 = 0x7000_0000;

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
enum Fault {
    /// Every fourth copy to the host gives what the one before it gave.
    Stale,
    /// Every fourth launch loses the device.
    Lost,
    /// There is no memory for every fourth module.
    Crowded,
    /// It aborts on a function that has both `sqrt` and `neg`.
    Crash,
    /// A function with `mul` gives the wrong sign.
    Wrong,
    /// The same, in every other module.
    Flaky,
    /// A function with `rcp` never stores its result.
    Unwritten,
    /// A float that should be +∞ is -∞, which the self-test does not notice.
    Infinity,
}

fn has(fault: Fault) -> bool {
    let is_open = |position: String| position.parse().ok() == OPEN.get().map(|open| open.0);
    env::var("CUDA_MODEL_FAULT").is_ok_and(|name| name.parse() == Ok(fault))
        && env::var("CUDA_MODEL_FAULTY").ok().is_none_or(is_open)
}

/// The position of the card that has a context, and its lock.
static OPEN: OnceLock<(c_int, Option<File>)> = OnceLock::new();

struct Card {
    /// In the machine, which is also its PCI bus.
    position: c_int,
    name: String,
    capability: c_int,
}

fn visible_cards() -> Vec<Card> {
    let all = env::var("CUDA_MODEL_CARDS").unwrap_or_else(|_| CARDS.into());
    let card = |position: c_int| {
        let (name, capability) = all.split(',').nth(position as usize)?.split_once(':')?;
        Some(Card { position, name: name.into(), capability: capability.parse().ok()? })
    };
    match env::var("CUDA_VISIBLE_DEVICES") {
        Ok(list) => list.split(',').map_while(|entry| card(entry.parse().ok()?)).collect(),
        Err(_) => (0..).map_while(card).collect(),
    }
}

#[derive(Default)]
struct State {
    is_current: bool,
    /// An error that every later call repeats.
    sticky: Option<c_int>,
    module: Option<String>,
    memory: Option<Vec<u8>>,
    last_copied: Vec<u8>,
    modules: usize,
    launches: usize,
}

static STATE: Mutex<Option<State>> = Mutex::new(None);

fn initialized(call: impl FnOnce(&mut State) -> Result<(), c_int>) -> c_int {
    STATE.lock().unwrap().as_mut().ok_or(NOT_INITIALIZED).and_then(call).err().unwrap_or(0)
}

fn in_context(call: impl FnOnce(&mut State) -> Result<(), c_int>) -> c_int {
    initialized(|state| {
        require(state.is_current, INVALID_CONTEXT)?;
        state.sticky.map_or_else(|| call(state), Err)
    })
}

fn require(holds: bool, otherwise: c_int) -> Result<(), c_int> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn device(ordinal: c_int) -> Result<Card, c_int> {
    visible_cards().into_iter().nth(ordinal as usize).ok_or(INVALID_DEVICE)
}

impl State {
    fn allocation(&mut self, address: u64, size: usize) -> Result<&mut [u8], c_int> {
        self.memory
            .as_mut()
            .filter(|_| address == MEMORY)
            .and_then(|memory| memory.get_mut(..size))
            .ok_or(INVALID_VALUE)
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn cuInit(flags: c_uint) -> c_int {
    STATE.lock().unwrap().get_or_insert_default();
    initialized(|_| require(flags == 0, INVALID_VALUE))
}

#[unsafe(no_mangle)]
pub extern "C" fn cuGetErrorName(error: c_int, name: &mut *const c_char) -> c_int {
    *name = match error {
        OUT_OF_MEMORY => c"CUDA_ERROR_OUT_OF_MEMORY".as_ptr(),
        DEVICE_UNAVAILABLE => c"CUDA_ERROR_DEVICE_UNAVAILABLE".as_ptr(),
        INVALID_PTX => c"CUDA_ERROR_INVALID_PTX".as_ptr(),
        LAUNCH_FAILED => c"CUDA_ERROR_LAUNCH_FAILED".as_ptr(),
        _ => return INVALID_VALUE,
    };
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn cuDriverGetVersion(version: &mut c_int) -> c_int {
    *version = 12_040;
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn cuDeviceGetCount(count: &mut c_int) -> c_int {
    *count = visible_cards().len() as c_int;
    initialized(|_| Ok(()))
}

#[unsafe(no_mangle)]
pub extern "C" fn cuDeviceGet(handle: &mut c_int, ordinal: c_int) -> c_int {
    initialized(|_| device(ordinal).map(|_| *handle = ordinal))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuDeviceGetName(name: *mut u8, length: c_int, handle: c_int) -> c_int {
    initialized(|_| {
        let own = device(handle)?.name + "\0";
        // SAFETY: the caller has room for `length` bytes.
        unsafe { name.copy_from(own.as_ptr(), own.len().min(length as usize)) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuDeviceGetAttribute(
    value: &mut c_int,
    attribute: c_int,
    handle: c_int,
) -> c_int {
    initialized(|_| {
        let Card { position, capability, .. } = device(handle)?;
        *value = match attribute {
            COMPUTE_MODE => env::var_os("CUDA_MODEL_EXCLUSIVE").map_or(0, |_| EXCLUSIVE_PROCESS),
            PCI_BUS_ID => position,
            PCI_DEVICE_ID | PCI_DOMAIN_ID => 0,
            COMPUTE_CAPABILITY_MAJOR => capability / 10,
            COMPUTE_CAPABILITY_MINOR => capability % 10,
            _ => return Err(INVALID_VALUE),
        };
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuDevicePrimaryCtxRetain(context: &mut usize, handle: c_int) -> c_int {
    initialized(|_| {
        let position = device(handle)?.position;
        if OPEN.get().is_none() {
            let lock = env::var("CUDA_MODEL_EXCLUSIVE")
                .ok()
                .map(|folder| File::create(format!("{folder}/{position}.lock")).unwrap());
            require(lock.iter().all(|lock| lock.try_lock().is_ok()), DEVICE_UNAVAILABLE)?;
            OPEN.get_or_init(|| (position, lock));
        }
        *context = CONTEXT;
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuCtxSetCurrent(context: usize) -> c_int {
    initialized(|state| {
        require(context == CONTEXT, INVALID_CONTEXT).map(|()| state.is_current = true)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuCtxSynchronize() -> c_int {
    in_context(|_| Ok(()))
}

/// It cannot run a cubin, so a test's `ptxas` puts the PTX after the cubin's last table.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuModuleLoadData(module: &mut usize, image: *const u8) -> c_int {
    // SAFETY: an image is text that ends in a NUL, or a whole ELF file.
    let text = unsafe {
        let table_end = |offset, entry| {
            let [size, count] =
                image.add(entry).cast::<[u16; 2]>().read_unaligned().map(usize::from);
            image.add(offset).cast::<usize>().read_unaligned() + size * count
        };
        let start = if *image == 0x7f { table_end(32, 54).max(table_end(40, 58)) } else { 0 };
        CStr::from_ptr(image.add(start).cast()).to_string_lossy().into_owned()
    };
    if has(Fault::Crash)
        && text
            .split(".func")
            .any(|function| function.contains("sqrt.") && function.contains("neg."))
    {
        eprintln!("jit.cpp:1: Assertion `planted' failed.");
        std::process::abort();
    }
    in_context(|state| {
        require(text.contains(".version"), INVALID_PTX)?;
        state.modules += 1;
        require(!has(Fault::Crowded) || state.modules % 4 != 0, OUT_OF_MEMORY)?;
        state.module = Some(text);
        *module = state.modules;
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuModuleLoadDataEx(
    module: &mut usize,
    image: *const u8,
    _: c_uint,
    _: *const c_int,
    _: *mut *mut c_void,
) -> c_int {
    // SAFETY: the image is the same, and there is nothing to log.
    unsafe { cuModuleLoadData(module, image) }
}

#[unsafe(no_mangle)]
pub extern "C" fn cuModuleUnload(module: usize) -> c_int {
    in_context(|state| {
        require(module == state.modules && state.module.take().is_some(), INVALID_HANDLE)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuModuleGetFunction(
    function: &mut usize,
    module: usize,
    name: *const c_char,
) -> c_int {
    // SAFETY: it is a C string.
    let header = format!(".entry {}(", unsafe { CStr::from_ptr(name) }.to_string_lossy());
    in_context(|state| {
        let text =
            state.module.as_ref().filter(|_| module == state.modules).ok_or(INVALID_HANDLE)?;
        *function = text.find(&header).ok_or(NOT_FOUND)?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuMemAlloc_v2(address: &mut u64, size: usize) -> c_int {
    in_context(|state| {
        (*address, state.memory) = (MEMORY, Some(vec![0; size]));
        require(size > 0, INVALID_VALUE)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cuMemFree_v2(address: u64) -> c_int {
    in_context(|state| require(address == MEMORY && state.memory.take().is_some(), INVALID_VALUE))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuMemcpyHtoD_v2(to: u64, from: *const u8, size: usize) -> c_int {
    // SAFETY: the caller has `size` bytes there.
    let from = unsafe { std::slice::from_raw_parts(from, size) };
    in_context(|state| state.allocation(to, size).map(|to| to.copy_from_slice(from)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cuMemcpyDtoH_v2(to: *mut u8, from: u64, size: usize) -> c_int {
    // SAFETY: the caller has room for `size` bytes.
    let to = unsafe { std::slice::from_raw_parts_mut(to, size) };
    in_context(|state| {
        if !(has(Fault::Stale) && state.launches % 4 == 0) {
            state.last_copied = state.allocation(from, size)?.to_vec();
        }
        state.last_copied.resize(size, 0);
        to.copy_from_slice(&state.last_copied);
        Ok(())
    })
}

/// As on a device, what goes wrong in a kernel is told by the next call.
#[unsafe(no_mangle)]
pub extern "C" fn cuLaunchKernel(
    function: usize,
    blocks: c_uint,
    blocks_y: c_uint,
    blocks_z: c_uint,
    threads: c_uint,
    threads_y: c_uint,
    threads_z: c_uint,
    _: c_uint,
    _: usize,
    parameters: &[&u64; 1],
    extra: usize,
) -> c_int {
    in_context(|state| {
        let is_linear = [blocks_y, blocks_z, threads_y, threads_z] == [1; 4];
        require(
            is_linear && blocks > 0 && (1..=1024).contains(&threads) && extra == 0,
            INVALID_VALUE,
        )?;
        let (module, memory) =
            state.module.as_ref().zip(state.memory.as_mut()).ok_or(INVALID_HANDLE)?;
        let is_wrong = has(Fault::Wrong) || has(Fault::Flaky) && state.modules % 2 == 1;
        let launch = kernel::Launch {
            module,
            start: function,
            blocks: blocks.into(),
            threads: threads.into(),
            parameter: *parameters[0],
            is_wrong,
        };
        state.launches += 1;
        state.sticky = launch
            .run(memory)
            .err()
            .or((has(Fault::Lost) && state.launches % 4 == 0).then_some(LAUNCH_FAILED));
        Ok(())
    })
}
