//! A driver's process from the inside, and what the worker says to it.

use std::os::unix::net::UnixStream;

use anyhow::{Context, Result};
use canonball_formats::{Format, entry_point};
use canonball_route::Api;
use serde::{Deserialize, Serialize};

use super::{Description, cuda, interface::Open, opencl, vulkan};
use crate::process::frames;

/// Each is followed by a frame of bytes, and answered by an [`Answer`] and such a frame.
#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    /// The answer's bytes are the [`Description`] of each device.
    List,
    /// With the position that it had in that list.
    Open(Box<Description>, usize),
    /// The bytes are a module, which replaces the one before. The answer's are what was [`Compiled`](super::Compiled).
    Load(Format),
    /// The bytes are cells, and come back as the entry point left them.
    Run { rows: usize },
}

/// After an error the process is not used again.
pub(super) type Answer = Result<(), String>;

fn list(api: Api) -> Result<Vec<Description>> {
    match api {
        Api::Vulkan => vulkan::list(),
        Api::OpenCl => opencl::list(),
        Api::Cuda => cuda::list(),
    }
}

fn open(api: Api, wanted: &Description, mut ordinal: usize) -> Result<Box<dyn Open>> {
    // When a card drops off the bus, the next one takes its position.
    if wanted.address.is_some() {
        let position = wanted.position_in(&list(api)?, ordinal, |driver| driver == wanted.driver);
        ordinal = position.context("the device is gone")?;
    }
    Ok(match api {
        Api::Vulkan => Box::new(vulkan::open(ordinal)?),
        Api::OpenCl => Box::new(opencl::open(ordinal)?),
        Api::Cuda => Box::new(cuda::open(ordinal)?),
    })
}

/// Answers requests until the socket closes.
pub(crate) fn serve(api: Api, mut socket: UnixStream) -> Result<()> {
    let mut device: Option<Box<dyn Open>> = None;
    while let Ok(request) = frames::receive(&mut socket) {
        let (request, mut bytes) = (postcard::from_bytes(&request)?, frames::receive(&mut socket)?);
        let done = match (request, device.as_mut().context("no device is open")) {
            (Request::List, _) => list(api).and_then(|all| Ok(postcard::to_stdvec(&all)?)),
            (Request::Open(wanted, ordinal), _) => {
                open(api, &wanted, ordinal).map(|opened| device = Some(opened)).map(|()| Vec::new())
            }
            (Request::Load(format), device) => {
                let device = device?;
                let loaded = device.load(&bytes, format, entry_point(api.dialect()));
                loaded.and_then(|()| Ok(postcard::to_stdvec(&device.compiled()?)?))
            }
            (Request::Run { rows }, device) => device?.run(&mut bytes, rows).map(|()| bytes),
        };
        let answer: Answer = done.as_ref().map(drop).map_err(|error| format!("{error:#}"));
        frames::send(&mut socket, &[&postcard::to_stdvec(&answer)?, &done.unwrap_or_default()])?;
    }
    // A driver's own clean-up can hang or crash, and there is nothing to save.
    std::mem::forget(device);
    Ok(())
}
